import { loadClientSettings } from '@holdpoint/config';
import type { Command } from 'commander';
import { stdout } from '../output/channel';
import { bold } from '../output/line';
import { Logins } from '../remote/logins';
import { readSecretValue } from '../remote/secret-value';
import { chooseServer, createClient, SERVER_HELP, type ClientOptions } from '../remote/session';

const TOKEN_SHAPE = /^hp_[\w-]{43}$/;

export function register(program: Command): void {
  program
    .command('login')
    .description('check a token, and keep it for later commands')
    .option('--server <url>', SERVER_HELP)
    .option('--token <token>', 'the token (default: standard input, or a hidden prompt)')
    .action(login);
  program
    .command('logout')
    .description("forget a server's token")
    .option('--server <url>', SERVER_HELP)
    .action(logout);
}

async function login(options: ClientOptions): Promise<void> {
  const settings = loadClientSettings();
  const url = chooseServer(options, settings);
  const token = (options.token ?? (await readSecretValue(`your token for ${url}`))).trim();
  // A server with --no-auth takes any other text for no token, and answers as its owner.
  if (!TOKEN_SHAPE.test(token)) {
    throw new Error(
      'That is not a Holdpoint token, which is hp_ and 43 more characters. Nothing was kept.',
    );
  }
  const { user, role, organization } = await createClient(url, token).getViewer();
  new Logins(settings.dataDir).keep(url, token);
  stdout.print([
    [
      `Logged in to ${url} as `,
      bold(user.email),
      `, ${role.toLowerCase()} of ${organization.name}.`,
    ],
  ]);
}

function logout(options: ClientOptions): void {
  const settings = loadClientSettings();
  const url = chooseServer(options, settings);
  const message = new Logins(settings.dataDir).forget(url)
    ? `Logged out of ${url}. The token stays valid until it is revoked.`
    : `No token was kept for ${url}.`;
  stdout.print([[message]]);
}
