import type { LocalSettings } from '@holdpoint/config';
import type { AgentDefinition } from '@holdpoint/core';
import { diskFiles, loadAgents } from '@holdpoint/definitions';
import { freePort, isPortFree } from '../servers/free-port';

/** A mistake in the agents' files shows here once, before anything starts. */
export function checkAgents(paths: string[]): AgentDefinition[] {
  const { agents, errors } = loadAgents(paths, diskFiles);
  if (errors.length === 0) return agents.map(({ definition }) => definition);
  throw new Error(
    errors.map(({ file, line, message }) => `${file}:${line}: ${message}`).join('\n'),
  );
}

/** Port 0 is settled here, so that a restarted API keeps its address. */
export async function checkPort({ host, port }: LocalSettings): Promise<number> {
  if (port === 0) return freePort();
  if (await isPortFree(host, port)) return port;
  throw new Error(
    `Port ${port} is in use. Stop what listens there, or choose another with --port.`,
  );
}
