import { distance } from 'fastest-levenshtein';

/** One letter away from a shorter name is another word: PORT and POST. */
const SHORTEST_MISSPELT = 5;

/** The name itself, in any letter case and with any separators, or with one key missed or swapped. */
export function isTypoOf(name: string, typed: string): boolean {
  const [meant, found] = [normalizeName(name), normalizeName(typed)];
  if (meant.length < SHORTEST_MISSPELT) return meant === found;
  const edits = distance(meant, found);
  return edits <= 1 || (edits === 2 && sortLetters(meant) === sortLetters(found));
}

function normalizeName(name: string): string {
  return name.toLowerCase().replace(/[\s_.-]/g, '');
}

function sortLetters(name: string): string {
  return name.split('').sort().join('');
}
