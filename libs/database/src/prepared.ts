import { createHash } from 'node:crypto';
import type { ClientBase } from 'pg';
import { QueryRunnerAlreadyReleasedError, type EntityManager, type QueryRunner } from 'typeorm';

/** Plans are dropped this often, because a table can outgrow its plan long before ANALYZE runs. */
const USES_BETWEEN_PLANS = 200;

interface Session {
  /** False behind a pooler, where the next transaction may reach another server process. */
  isOwn: boolean;
  uses: number;
}

const sessions = new WeakMap<ClientBase, Session>();

export type Prepared<Row> = (manager: EntityManager, values: unknown[]) => Promise<Row[]>;

/**
 * A statement that every run needs, and that takes longer to parse and plan than to execute.
 * PostgreSQL keeps it for each connection. Behind a pooler it is sent whole each time.
 */
export function prepareStatement<Row>(text: string): Prepared<Row> {
  const name = createHash('sha256').update(text).digest('base64url');
  return async (manager, values) => {
    const runner = manager.queryRunner ?? manager.dataSource.createQueryRunner();
    try {
      const client = await getClient(runner);
      const session = sessions.get(client) ?? (await openSession(client));
      if (session.isOwn && ++session.uses % USES_BETWEEN_PLANS === 0) {
        await client.query('DISCARD PLANS');
      }
      const { rows } = await client.query({ name: session.isOwn ? name : undefined, text, values });
      return rows as Row[];
    } finally {
      if (runner !== manager.queryRunner) await runner.release();
    }
  };
}

function getClient(runner: QueryRunner): Promise<ClientBase> {
  if (runner.isReleased) throw new QueryRunnerAlreadyReleasedError();
  return runner.connect() as Promise<ClientBase>;
}

/** A pooler greets its clients with a process id of its own making, to route their cancellations. */
async function openSession(client: ClientBase & { processID?: number }): Promise<Session> {
  const { rows } = await client.query<{ pid: number }>('SELECT pg_backend_pid() AS pid');
  const session = { isOwn: rows[0]?.pid === client.processID, uses: 0 };
  sessions.set(client, session);
  return session;
}
