import { once } from 'node:events';
import type { Command } from 'commander';
import { stdout } from '../output/channel';
import { toPrintable } from '../output/printable';
import { collect } from '../remote/options';
import { addClientCommand, openSession, type ClientOptions } from '../remote/session';

interface ExportOptions extends ClientOptions {
  since?: string;
  until?: string;
}

export function register(program: Command): void {
  const audit = program.command('audit').description('export signed records, and verify them');

  addClientCommand(audit, 'key')
    .description("print the server's public key")
    .option('--all', 'also the keys that were rotated out, one a line')
    .action(printKeys);
  addClientCommand(audit, 'export')
    .description("print a run's record, or a period's, as signed JSON Lines")
    .argument('[run]', "the run's id")
    .option('--since <time>', 'export a period from this day (UTC) or ISO 8601 time')
    .option('--until <time>', 'up to, but not including, this one (default: now)')
    .action(printExport);
  audit
    .command('verify')
    .description('check an export, without a server')
    .argument('<file>', 'the export, or - for standard input')
    .requiredOption('--key <key>', 'a public key, or a file of them (repeatable)', collect)
    .option('--json', 'print the result as JSON')
    .action(async (file: string, options: { key: string[]; json?: boolean }) => {
      const { verifyFile } = await import('../audit/verify-file.js');
      await verifyFile(file, options);
    });
}

async function printKeys(options: ClientOptions & { all?: boolean }): Promise<void> {
  const keys = await openSession(options).client.listAuditKeys();
  if (options.json) stdout.printJson(keys);
  else stdout.print(keys.filter(({ current }) => current || options.all).map(({ key }) => [key]));
}

async function printExport(runId: string | undefined, options: ExportOptions, command: Command) {
  const { since, until } = options;
  const period = since === undefined ? undefined : { since, until };
  const scope = runId === undefined ? period : { runId };
  if (!scope || (runId !== undefined && (since ?? until) !== undefined)) {
    command.error("error: give either a run's id, or --since with an optional --until");
  }
  for await (const text of openSession(options).client.exportAudit(scope)) {
    // A file must get the very bytes that were signed. A terminal must not act on any of them.
    const shown = stdout.isTerminal ? text.split('\n').map(toPrintable).join('\n') : text;
    if (!process.stdout.write(shown)) await once(process.stdout, 'drain');
  }
}
