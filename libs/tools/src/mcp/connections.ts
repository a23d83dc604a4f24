import type { Connection } from './connection';
import type { Endpoint } from './endpoint';

/** A worker's connections to MCP servers: one for each organization, server and set of credentials. */
export class McpConnections {
  private readonly current = new Map<string, Connection>();
  private readonly opening = new Map<string, Promise<Connection>>();
  /** Also those that are still opening, or are retired and finishing their calls. */
  private readonly all = new Set<Connection>();
  private isClosed = false;

  find({ key }: Endpoint): Connection | undefined {
    return this.current.get(key);
  }

  /** The connection that there is, or else a new one. Rejects if the server cannot be reached. */
  async connect(endpoint: Endpoint): Promise<Connection> {
    const { key } = endpoint;
    await this.find(endpoint)?.use();
    const connection = this.find(endpoint);
    if (connection && !connection.isRetired) return connection;
    const opening =
      this.opening.get(key) ?? this.open(endpoint).finally(() => this.opening.delete(key));
    this.opening.set(key, opening);
    return opening;
  }

  /** Ends every session and every child process. */
  async close(): Promise<void> {
    this.isClosed = true;
    await Promise.all([...this.all].map((connection) => connection.close()));
  }

  private async open({ key, address }: Endpoint): Promise<Connection> {
    // Imported late, so that a worker with no MCP server never loads the SDK.
    const { Connection } = await import('./connection.js');
    if (this.isClosed) throw new Error('The worker is stopping.');
    const connection: Connection = new Connection(address, () => {
      this.all.delete(connection);
      if (this.current.get(key) === connection) this.current.delete(key);
    });
    this.all.add(connection);
    await connection.open();
    this.current.set(key, connection);
    return connection;
  }
}
