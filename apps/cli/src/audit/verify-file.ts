import type { KeyObject } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { savedLines, verifyExport } from '@holdpoint/audit/offline';
import { parsePublicKey } from '@holdpoint/core';
import { stderr, stdout } from '../output/channel';
import { describeVerdict } from './verdict-view';

const REASONS: Partial<Record<string, string>> = {
  ENOENT: 'there is no such file',
  EISDIR: 'it is a folder',
  EACCES: 'permission was denied',
};

export async function verifyFile(
  file: string,
  options: { key: string[]; json?: boolean },
): Promise<void> {
  const keys = (await Promise.all(options.key.map(keysIn))).flat();
  const verdict = await verifyExport(file === '-' ? process.stdin : read(file, file), keys);
  if (options.json) stdout.printJson(verdict);
  else (verdict.verified ? stdout : stderr).print(describeVerdict(verdict).map((line) => [line]));
  if (!verdict.verified) process.exitCode = 1;
}

/** No error repeats the option, which may be a secret key given by mistake. */
async function keysIn(option: string): Promise<KeyObject[]> {
  const lines: string[] = [];
  if (option.trim().startsWith('ed25519:')) lines.push(...option.trim().split('\n'));
  else for await (const { text } of savedLines(read(option, 'the --key file'))) lines.push(text);
  const keys = lines.flatMap((line) => parsePublicKey(line) ?? []);
  if (keys.length > 0 && keys.length === lines.length) return keys;
  throw new Error(
    '--key takes a line that `holdpoint audit key` printed, or a file of such lines.',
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
