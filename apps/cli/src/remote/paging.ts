import type { Page } from '@holdpoint/client';
import type { Command } from 'commander';
import { stderr } from '../output/channel';
import { dim } from '../output/line';
import { parsePageSize } from './option-values';

export interface PagingOptions {
  limit: number;
  after?: string;
}

export function withPaging(command: Command): Command {
  return command
    .option('--limit <n>', 'how many runs to show', parsePageSize, 20)
    .option('--after <cursor>', 'go on from where an earlier page ended');
}

export function mentionNextPage({ nextCursor }: Page<unknown>): void {
  if (nextCursor !== null) stderr.print([[dim(`There are more. Add --after ${nextCursor}`)]]);
}
