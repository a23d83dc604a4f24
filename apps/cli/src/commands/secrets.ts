import type { Secret, SecretKey } from '@holdpoint/client';
import type { Command } from 'commander';
import { stderr, stdout } from '../output/channel';
import { bold, dim, formatTable, type Span } from '../output/line';
import { formatAge } from '../output/quantities';
import { readSecretValue } from '../remote/secret-value';
import { addClientCommand, openSession, type ClientOptions } from '../remote/session';

interface SecretOptions extends ClientOptions {
  user?: boolean;
  host?: string[];
}

const HEADINGS = ['NAME', 'SCOPE', 'SET', 'HOSTS'];
const NO_HOST =
  'It lists no host, so published agents cannot use it. To let them, set it again with --host HOST.';

export function register(program: Command): void {
  const secrets = program.command('secrets').description('set, list and delete secrets');
  const onOneSecret = (name: string) =>
    addClientCommand(secrets, name)
      .argument('<name>', "the secret's name, such as SHOP_TOKEN")
      .option('--user', "your own secret, and not the organization's");

  onOneSecret('set')
    .description('add or replace a secret')
    .argument('[value]', 'without it, read from a hidden prompt or standard input')
    .option(
      '--host <host>',
      "a host that the organization's agents may send it to (repeatable)",
      (host: string, earlier: string[] | undefined) => [...(earlier ?? []), host],
    )
    .action(set);
  addClientCommand(secrets, 'list').description('list secrets, without their values').action(list);
  onOneSecret('delete').description('delete a secret').action(remove);
}

async function set(name: string, given: string | undefined, options: SecretOptions) {
  const { client } = openSession(options);
  const key = toKey(name, options);
  const value = given ?? (await readSecretValue(name));
  await client.setSecret({ ...key, value, hosts: options.host });
  report('Set', name, options);
  if (options.user && !options.host) stderr.print([[NO_HOST]]);
}

async function list(options: ClientOptions): Promise<void> {
  const secrets = await openSession(options).client.listSecrets();
  if (options.json) stdout.printJson(secrets);
  else if (secrets.length === 0) stderr.print([['No secrets.']]);
  else stdout.print(formatTable([HEADINGS.map(dim), ...secrets.map(toRow)]));
}

function toRow({ name, scope, updatedAt, hosts }: Secret): Span[] {
  return [bold(name), scope.toLowerCase(), formatAge(updatedAt), hosts.join(', ')];
}

async function remove(name: string, options: SecretOptions): Promise<void> {
  await openSession(options).client.deleteSecret(toKey(name, options));
  report('Deleted', name, options);
}

function toKey(name: string, { user }: SecretOptions): SecretKey {
  const [, scope, bare = ''] = /^(user|org)\.(\w+)$/.exec(name) ?? [];
  if (scope) {
    const meant = scope === 'user' ? `${bare} --user` : bare;
    throw new Error(`"${scope}." belongs only in an agent file. Here, write "${meant}".`);
  }
  return { scope: user ? 'USER' : 'ORGANIZATION', name };
}

function report(verb: string, name: string, options: SecretOptions): void {
  const owner = options.user ? 'your' : "the organization's";
  if (options.json) stdout.printJson(toKey(name, options));
  else stdout.print([[`${verb} ${owner} secret `, bold(name), '.']]);
}
