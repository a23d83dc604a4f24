import type { HoldpointClient } from '@holdpoint/client';
import { openSession, toServerFlags } from '../remote/session';
import type { ChatOptions } from './options';

/** The server that a chat talks to. */
export interface ServerConnection {
  /** Pending while the server starts. */
  client: Promise<HoldpointClient>;
  /** What each run is asked to run on. */
  backend?: string;
  /** The arguments that lead `holdpoint chat` here again. */
  address: string[];
  agents(): Promise<{ name: string; description?: string | null }[]>;
  /** Told of every message, so that the conversation can be found later. */
  remember?(conversationId: string): void;
  leave?(): Promise<void>;
}

export function connectToServer(options: ChatOptions): ServerConnection {
  const { client } = openSession(options);
  return {
    client: Promise.resolve(client),
    backend: options.model,
    address: toServerFlags(options),
    agents: async () => (await client.listAgents()).filter(({ viewerCanStart }) => viewerCanStart),
  };
}
