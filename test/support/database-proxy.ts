import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';

/** Every statement is either a simple query or an execution of a parsed one. */
const STATEMENT_TAGS = ['Q', 'E'];
/** Sent once on a connection, so it is no cost of the request that happens to open one. */
const GREETING = 'pg_backend_pid()';

/** Stands between a process and the tests' PostgreSQL, to count its statements or cut it off. */
export async function startDatabaseProxy(databaseUrl: string) {
  const target = new URL(databaseUrl);
  const sockets = new Set<Socket>();
  let statements = 0;
  let isCut = false;
  let answersToLose = 0;

  const server = createServer((client) => {
    if (isCut) return void client.destroy();
    const upstream = connect(Number(target.port), target.hostname);
    for (const socket of [client, upstream]) {
      sockets.add(socket.setNoDelay());
      socket.on('error', () => socket.destroy());
      socket.on('close', () => {
        sockets.delete(socket);
        for (const end of [client, upstream]) end.destroy();
      });
    }
    const commits = commitSpotter();
    readMessages(client, (tag, body) => {
      if (STATEMENT_TAGS.includes(tag) && !body.includes(GREETING)) statements += 1;
      if (commits(tag, body) && answersToLose > 0) {
        answersToLose -= 1;
        upstream.unpipe(client);
        upstream.once('data', () => upstream.destroy()).resume();
      }
    });
    client.pipe(upstream).pipe(client);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  const url = new URL(databaseUrl);
  url.host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  const cut = () => {
    isCut = true;
    for (const socket of sockets) socket.destroy();
  };
  return {
    url: url.href,
    cut,
    /** Lets this many checkpoints commit, and breaks each one's connection in place of the answer. */
    loseAnswersToCommits: (count: number) => void (answersToLose = count),
    restore: () => void (isCut = false),
    async statementsDuring(action: () => Promise<unknown>) {
      const before = statements;
      await action();
      return statements - before;
    },
    close() {
      cut();
      server.close();
    },
  };
}

/** Tells, from one connection's messages, which of them commits a checkpoint. */
function commitSpotter() {
  const writers = new Set<string | undefined>();
  let transaction: { writes: boolean } | undefined;
  return (tag: string, body: Buffer): boolean => {
    const [first, second] = body.toString('latin1').split('\0', 2);
    if (tag === 'P') writers[second?.includes('INSERT INTO checkpoints') ? 'add' : 'delete'](first);
    if (tag === 'B' && writers.has(second)) {
      if (!transaction) return true;
      transaction.writes = true;
    }
    if (tag !== 'Q') return false;
    const commits = first === 'COMMIT' && transaction?.writes === true;
    if (first === 'START TRANSACTION') transaction = { writes: false };
    if (first === 'COMMIT' || first === 'ROLLBACK') transaction = undefined;
    return commits;
  };
}

/** A message is a tag, then a length that counts itself. The first message has no tag. */
function readMessages(client: Socket, onMessage: (tag: string, body: Buffer) => void): void {
  let unread = Buffer.from('-');
  client.on('data', (chunk: Buffer) => {
    unread = Buffer.concat([unread, chunk]);
    while (unread.length >= 5 && unread.length > unread.readInt32BE(1)) {
      const end = 1 + unread.readInt32BE(1);
      onMessage(unread.toString('latin1', 0, 1), unread.subarray(5, end));
      unread = unread.subarray(end);
    }
  });
}
