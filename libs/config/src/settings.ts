/** The checked settings of one API or worker process. A class, so that Nest can inject it. */
export abstract class Settings {
  abstract readonly databaseUrl: string;
  abstract readonly redisUrl: string;
  abstract readonly host: string;
  abstract readonly port: number;
  abstract readonly workerPort: number | undefined;
  /** Absolute paths of agent files and folders. */
  abstract readonly agentPaths: string[];
  abstract readonly secretKey: string;
  abstract readonly previousSecretKeys: string[];
  abstract readonly concurrency: number;
  abstract readonly leaseMs: number;
  abstract readonly drainMs: number;
  /** Reads a variable that an agent file or a provider's convention names. Empty counts as unset. */
  abstract readonly variable: (name: string) => string | undefined;
}
