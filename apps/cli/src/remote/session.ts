import type { IncomingMessage } from 'node:http';
import { text } from 'node:stream/consumers';
import { type Fetch, HoldpointClient, toEndpoint } from '@holdpoint/client';
import { loadClientSettings, type ClientSettings } from '@holdpoint/config';
import type { Command } from 'commander';
import { findLocalServer } from '../local/server-file';
import { suggestWith, type Suggest } from '../output/suggestion';
import { Logins } from './logins';

export interface ClientOptions {
  server?: string;
  token?: string;
  json?: boolean;
}

export interface Session {
  client: HoldpointClient;
  suggest: Suggest;
}

export const SERVER_HELP =
  'the server (default: HOLDPOINT_URL, the local `up`, or the latest login)';

/** A command that works through a server's API. */
export function addClientCommand(parent: Command, name: string): Command {
  const command = parent.command(name).optionsGroup('Common options:');
  return command
    .option('--server <url>', SERVER_HELP)
    .option(
      '--token <token>',
      "a member's token (default: HOLDPOINT_TOKEN, your login, or the local owner's)",
    )
    .option('--json', 'print the result as JSON')
    .optionsGroup('Options:');
}

export function chooseServer({ server }: ClientOptions, { url, dataDir }: ClientSettings): string {
  const chosen =
    server ?? url ?? findLocalServer(dataDir)?.url ?? new Logins(dataDir).findLatestServer();
  if (chosen === undefined) {
    throw new Error(
      'No server was found. Start `holdpoint up`, or give --server or HOLDPOINT_URL.',
    );
  }
  // Throws for a malformed address, which would otherwise be reported as a missing token.
  toEndpoint(chosen);
  return chosen;
}

export function openSession(options: ClientOptions): Session {
  const settings = loadClientSettings();
  const local = findLocalServer(settings.dataDir);

  const url = chooseServer(options, settings);
  // The local owner's token goes to the server that issued it, and nowhere else.
  const localToken = local && isSameOrigin(url, local.url) ? local.token : undefined;
  const token =
    options.token?.trim() ??
    settings.token ??
    new Logins(settings.dataDir).findToken(url) ??
    localToken;
  if (token === undefined) {
    throw new Error(
      'This server needs a token. Give --token or HOLDPOINT_TOKEN, or use `holdpoint login`.',
    );
  }

  return { client: createClient(url, token), suggest: suggestWith(toServerFlags(options)) };
}

/** What leads a suggested command to the same server. The token itself is never shown. */
export function toServerFlags({ server, token }: ClientOptions): string[] {
  return [
    ...(server === undefined ? [] : ['--server', server]),
    ...(token === undefined ? [] : ['--token', 'YOUR_TOKEN']),
  ];
}

function isSameOrigin(url: string, other: string): boolean {
  return new URL(url).origin === new URL(other).origin;
}

export function createClient(url: string, token: string): HoldpointClient {
  return new HoldpointClient({ url, token, fetch: fetchWithHttp });
}

/** Node's own fetch first compiles its HTTP parser, which costs more than the rest of a command. */
const fetchWithHttp: Fetch = async (url, { method, headers, body, signal }) => {
  const { request } = await (url.protocol === 'https:'
    ? import('node:https')
    : import('node:http'));
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    request(url, { method, headers, signal }, resolve).on('error', reject).end(body);
  });
  const getReader = () => {
    const chunks: AsyncIterator<Uint8Array, undefined> = response[Symbol.asyncIterator]();
    return { read: () => chunks.next() };
  };
  return {
    status: response.statusCode ?? 0,
    headers: { get: (name) => response.headers[name] },
    text: () => text(response),
    body: { getReader },
  };
};
