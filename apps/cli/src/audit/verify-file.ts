import type { KeyObject } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { type ExportVerdict, readLines, verifyExport } from '@holdpoint/audit/offline';
import { parsePublicKey } from '@holdpoint/core';
import { stderr, stdout } from '../output/channel';

const REASONS: Partial<Record<string, string>> = {
  ENOENT: 'there is no such file',
  EISDIR: 'it is a folder',
  EACCES: 'permission was denied',
};

export async function verifyFile(
  file: string,
  options: { key: string[]; json?: boolean },
): Promise<void> {
  const keys = (await Promise.all(options.key.map(readPublicKeys))).flat();
  const verdict = await verifyExport(file === '-' ? process.stdin : read(file, file), keys);
  if (options.json) stdout.printJson(verdict);
  else (verdict.verified ? stdout : stderr).print(describeVerdict(verdict).map((line) => [line]));
  if (!verdict.verified) process.exitCode = 1;
}

/** No error repeats the option, which may be a secret key given by mistake. */
async function readPublicKeys(option: string): Promise<KeyObject[]> {
  const lines: string[] = [];
  if (option.trim().startsWith('ed25519:')) lines.push(...option.trim().split('\n'));
  else for await (const { text } of readLines(read(option, 'the --key file'))) lines.push(text);
  const keys = lines.flatMap((line) => parsePublicKey(line) ?? []);
  if (keys.length > 0 && keys.length === lines.length) return keys;
  throw new Error(
    '--key takes a line that `holdpoint audit key` printed, or a UTF-8 file of such lines.',
  );
}

async function* read(path: string, name: string): AsyncGenerator<Uint8Array> {
  try {
    yield* createReadStream(path);
  } catch (cause) {
    const { code = 'the read failed' } = cause as NodeJS.ErrnoException;
    throw new Error(`Cannot read ${name}: ${REASONS[code] ?? code}.`, { cause });
  }
}

function describeVerdict(verdict: ExportVerdict): string[] {
  if (!verdict.verified) return [`Not verified. Line ${verdict.line}: ${verdict.message}`];
  const { header, runs, agents, changes, unsignedChanges, uncheckedKeyIds, final } = verdict;
  const { scope } = header;
  const checkpoints = runs.reduce((sum, run) => sum + run.checkpoints, 0);
  const contents = `${count(runs.length, 'run')} with ${count(checkpoints, 'checkpoint')}`;
  return [
    'runId' in scope
      ? `Verified the record of run ${scope.runId}: ${contents}.`
      : `Verified ${scope.since} to ${scope.until}: ${contents}, ${count(agents, 'agent version')} and ${count(changes, 'change')}.`,
    `Exported from organization ${header.organizationId} by ${header.by.email} at ${header.time}, with key ${header.keyId}.`,
    final ? 'The record is final.' : 'The record is not final: more can follow.',
    ...runs.flatMap(({ id, erased }) =>
      erased
        ? [`Run ${id} was erased by ${erased.by?.email ?? 'a worker'} at ${erased.time}.`]
        : [],
    ),
    ...(unsignedChanges > 0
      ? [
          `Made straight in the database, and so not signed at the time: ${count(unsignedChanges, 'change')}.`,
        ]
      : []),
    ...uncheckedKeyIds.map(
      (id) => `Key ${id} was not given, so its earlier signatures were not checked.`,
    ),
  ];
}

function count(number: number, noun: string): string {
  return `${number} ${noun}${number === 1 ? '' : 's'}`;
}
