import { toPrintable } from './printable';
import { styled, type Span } from './line';
import { quote } from './shell-quote';

/** Turns the words after `holdpoint` into a command that can be pasted into a shell. */
export type Suggest = (...words: string[]) => Span;

export function suggestWith(trailingWords: string[]): Suggest {
  // npx starts a command from a .bin folder, which is not on the reader's PATH.
  const program = process.argv[1]?.includes('node_modules/.bin/') ? 'npx holdpoint' : 'holdpoint';
  return (...words) =>
    styled('cyan', [program, ...[...words, ...trailingWords].map(quoteForShell)].join(' '));
}

/** A hold's id can be the model's own choice, so it may hold anything. */
function quoteForShell(word: string): string {
  if (/^[\w@%+:,./-]+$/.test(word)) return word;
  if (toPrintable(word) === word) return quote(word);
  const bytes = Array.from(Buffer.from(word), (byte) => `\\x${byte.toString(16).padStart(2, '0')}`);
  return `$'${bytes.join('')}'`;
}
