import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { post } from './post';

test('a rate limit is waited out, and any other refusal fails the trial', async () => {
  const statuses = [429, 429, 200, 500];
  const server = createServer((request, response) => {
    request.pipe(response.writeHead(statuses.shift() ?? 200));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  try {
    expect(await post(url, 'first')).toBe('first');
    await expect(post(url, 'second')).rejects.toThrow('answered 500');
  } finally {
    server.close().closeAllConnections();
  }
});
