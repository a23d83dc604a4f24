import { once } from 'node:events';
import { connect as connectSocket, createServer } from 'node:net';
import { connect, isDatabaseAway } from '@holdpoint/database';
import { createDatabase, sql } from '../support/database';
import { waitFor } from '../support/wait-for';

const READY = Buffer.from('Z\0\0\0\x05I');
const TERMINATED = Buffer.from('E\0\0\0\x1cSFATAL\0C57P01\0MGoodbye\0\0');

test('a connection that is ended in the packet that opens it counts as an outage', async () => {
  const url = new URL(await createDatabase());
  const target = { host: url.hostname, port: Number(url.port) };
  let isEnding = false;
  const proxy = createServer((client) => {
    const server = connectSocket(target);
    const endsAtOnce = isEnding;
    for (const socket of [client, server]) socket.on('error', () => socket.destroy());
    client.pipe(server).on('data', (chunk) => {
      if (endsAtOnce && chunk.includes(READY)) client.end(Buffer.concat([chunk, TERMINATED]));
      else client.write(chunk);
    });
    server.on('end', () => client.end());
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  url.port = proxy.address().port;
  const database = await connect(url.href);

  isEnding = true;
  const error = await database.transaction(() =>
    database.query('SELECT').catch((caught) => caught),
  );

  expect(isDatabaseAway(error)).toBe(true);
  await database.destroy();
  proxy.close();
});

test('a connection that is ended between two statements of a transaction counts as an outage', async () => {
  const url = await createDatabase();
  const database = await connect(url);

  const error = await database
    .transaction(async (manager) => {
      const [{ pid }] = await manager.query('SELECT pg_backend_pid() AS pid');
      await sql(url, 'SELECT pg_terminate_backend($1)', [pid]);
      await waitFor(() => manager.queryRunner.isReleased);
      await manager.query('SELECT');
    })
    .catch((caught) => caught);

  expect(isDatabaseAway(error)).toBe(true);
  await database.destroy();
});
