import { RUN_STATUSES, type Json, type Page, type RunStatus } from '@holdpoint/client';
import { type Command, InvalidArgumentError } from 'commander';
import { stderr } from '../output/channel';
import { dim } from '../output/line';

const MAX_PAGE_SIZE = 100;

/** Wrapped in an object, because commander turns an option's null into an empty string. */
export function parseJson(text: string): { value: Json } {
  try {
    return { value: JSON.parse(text) as Json };
  } catch {
    throw new InvalidArgumentError(`It must be JSON, such as '{"order":7}' or '"some text"'.`);
  }
}

export function parseJsonObject(text: string): Record<string, Json> {
  const { value } = parseJson(text);
  if (typeof value === 'object' && value !== null && !Array.isArray(value)) return value;
  throw new InvalidArgumentError(`It must be a JSON object, such as '{"order":7}'.`);
}

export interface PagingOptions {
  limit: number;
  after?: string;
}

export function addPagingOptions(command: Command): Command {
  return command
    .option('--limit <n>', 'how many runs to show', parsePageSize, 20)
    .option('--after <cursor>', 'go on from where an earlier page ended');
}

export function printNextPageHint({ nextCursor }: Page<unknown>): void {
  if (nextCursor !== null) stderr.print([[dim(`There are more. Add --after ${nextCursor}`)]]);
}

function parsePageSize(text: string): number {
  const size = Number(text);
  if (Number.isInteger(size) && size >= 1 && size <= MAX_PAGE_SIZE) return size;
  throw new InvalidArgumentError(`It must be a whole number from 1 to ${MAX_PAGE_SIZE}.`);
}

export function parseCount(text: string): number {
  if (/^\d{1,9}$/.test(text)) return Number(text);
  throw new InvalidArgumentError('It must be a whole number, 0 or more.');
}

export function parseStatuses(text: string, earlier: RunStatus[] = []): RunStatus[] {
  return [...earlier, ...text.split(',').map((word) => parseChoice(RUN_STATUSES, word))];
}

/** In any letter case, and with a hyphen for an underscore. */
export function parseChoice<Choice extends string>(
  choices: readonly Choice[],
  text: string,
): Choice {
  const wanted = text.trim().toUpperCase().replaceAll('-', '_');
  const choice = choices.find((candidate) => candidate === wanted);
  if (choice) return choice;
  throw new InvalidArgumentError(`It must be one of ${choices.join(', ').toLowerCase()}.`);
}

export function collect(value: string, earlier: string[] = []): string[] {
  return [...new Set([...earlier, value])];
}
