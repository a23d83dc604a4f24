import { HoldpointClient, toEndpoint } from '@holdpoint/client';
import { loadClientSettings, type ClientSettings } from '@holdpoint/config';
import type { Command } from 'commander';
import { findLocalServer } from '../local';
import { suggestWith, type Suggest } from '../output/suggestion';
import { lightFetch } from './light-fetch';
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

/** A command that works through a server's API. */
export function clientCommand(parent: Command, name: string): Command {
  const command = parent.command(name).optionsGroup('Common options:');
  return command
    .option(
      '--server <url>',
      'the server (default: HOLDPOINT_URL, the local `up`, or the latest login)',
    )
    .option(
      '--token <token>',
      "a member's token (default: HOLDPOINT_TOKEN, your login, or the local owner's)",
    )
    .option('--json', 'print the result as JSON')
    .optionsGroup('Options:');
}

export function chooseServer({ server }: ClientOptions, { url, dataDir }: ClientSettings): string {
  const chosen =
    server ?? url ?? findLocalServer(dataDir)?.url ?? new Logins(dataDir).latestServer();
  if (chosen === undefined) {
    throw new Error(
      'No server was found. Start `holdpoint up`, or give --server or HOLDPOINT_URL.',
    );
  }
  // No token is kept for a malformed address, and the token would get the blame.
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
    new Logins(settings.dataDir).tokenFor(url) ??
    localToken;
  if (token === undefined) {
    throw new Error(
      'This server needs a token. Give --token or HOLDPOINT_TOKEN, or use `holdpoint login`.',
    );
  }

  const flags = [
    ...(options.server === undefined ? [] : ['--server', options.server]),
    ...(options.token === undefined ? [] : ['--token', 'YOUR_TOKEN']),
  ];
  return {
    client: new HoldpointClient({ url, token, fetch: lightFetch }),
    suggest: suggestWith(flags),
  };
}

function isSameOrigin(url: string, other: string): boolean {
  return new URL(url).origin === new URL(other).origin;
}
