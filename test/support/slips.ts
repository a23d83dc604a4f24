/** What people do to a line of YAML, other than write another value or make it a comment. */
const LINE_SLIPS: [RegExp, string | ((found: string) => string)][] = [
  [/^ {2}/, '\t'],
  [/^ {2}/, '\u00a0\u00a0'],
  [/^ */, '$&- '],
  [/- /, ''],
  [/- /, '  '],
  [/- /, '-'],
  [/- /, '– '],
  [/- /, '* '],
  [/\w+:/, (key) => key.toUpperCase()],
  [/\w/, (letter) => letter.toUpperCase()],
  [/_/, '-'],
  [/_/, ' '],
  [/s?:/, (end) => (end === ':' ? 's:' : ':')],
  ...['', ' :', '::', ';', '=', ' =', '：'].map((typed): [RegExp, string] => [/:/, typed]),
  ...[':', ':\u00a0', ':\t', ':\n'].map((typed): [RegExp, string] => [/: /, typed]),
  [/: .*/, ':'],
  [/: (.*)/, ': "$1"'],
  [/: (.*)/, ': “$1”'],
  [/: (.*)/, ': [$1]'],
  [/: [a-z]+$/, (value) => value.toUpperCase()],
  [/"(.*)"/, '“$1”'],
  [/[[\]]/g, ''],
  [/, /, ' '],
  ...[' ', ',', ';', ':', '\u200b', ' |', ' >'].map((typed): [RegExp, string] => [/$/, typed]),
  [/.*/, '$&\n$&'],
  [/^/, '---\n'],
];

const SHIFTS = [-4, -2, -1, 1, 2, 4, 6, 8];

/** Every text that one slip makes of this one. `words` are those that may also be misspelt. */
export function slipsOf(text: string, words: RegExp): string[] {
  const lines = text.trimEnd().split('\n');
  const slipped = lines.flatMap((line, at) => [
    ...LINE_SLIPS.map(([find, typed]) => lines.with(at, line.replace(find, typed as string))),
    ...misspellings(line, words).map((typed) => lines.with(at, typed)),
    ...SHIFTS.flatMap((by) => [
      shifted(lines, at, at + 1, by),
      shifted(lines, at, endOf(lines, at), by),
    ]),
    lines.toSpliced(at, 2, line + (lines[at + 1] ?? '')),
  ]);
  return [...new Set(slipped.map((each) => `${each.join('\n')}\n`))].filter((one) => one !== text);
}

/** A letter left out, doubled, or swapped with the next. */
function misspellings(line: string, words: RegExp): string[] {
  return [...line.matchAll(words)].flatMap(({ 0: word, index }) =>
    Array.from(word, (letter, offset) => {
      const [before, after] = [line.slice(0, index + offset), line.slice(index + offset + 1)];
      const swapped =
        offset < word.length - 1 ? after.charAt(0) + letter + after.slice(1) : letter + after;
      return [before + after, before + letter + letter + after, before + swapped];
    }).flat(),
  );
}

function shifted(lines: string[], start: number, end: number, by: number): string[] {
  return lines.map((line, at) =>
    at < start || at >= end ? line : ' '.repeat(Math.max(0, depthOf(line) + by)) + line.trimStart(),
  );
}

/** Where the lines that are indented below one end. */
function endOf(lines: string[], start: number): number {
  const depth = depthOf(lines[start] ?? '');
  const end = lines.findIndex((line, at) => at > start && depthOf(line) <= depth);
  return end < 0 ? lines.length : end;
}

function depthOf(line: string): number {
  return line.search(/\S|$/);
}
