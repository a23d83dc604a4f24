export type Style = 'bold' | 'dim' | 'red' | 'green' | 'yellow' | 'cyan';

export type Span = string | { text: string; style: Style };

/** Text and style stay apart until a channel prints them, so no text can style itself. */
export type Line = Span[];

export const styled = (style: Style, text: string): Span => ({ text, style });
export const bold = (text: string): Span => styled('bold', text);
export const dim = (text: string): Span => styled('dim', text);

export function getText(span: Span): string {
  return typeof span === 'string' ? span : span.text;
}

export function toLines(text: string): Line[] {
  return text.split(/\r?\n/).map((line) => [line]);
}

export function indentLines(lines: Line[], margin: Span = '  '): Line[] {
  return lines.map((line) => [margin, ...line]);
}

/** The margin keeps a model's or a user's lines from passing for the command's own. */
export function quoteText(text: string): Line[] {
  return indentLines(toLines(text), dim('│ '));
}

/** One line of at most `length` characters, for places where the whole text is a command away. */
export function toExcerpt(text: string, length: number): string {
  const characters = Array.from(text.replace(/\s+/g, ' ').trim());
  if (characters.length <= length) return characters.join('');
  return `${characters.slice(0, length - 1).join('')}…`;
}

/** Pads every column but the last to its widest cell. */
export function formatTable(rows: Span[][]): Line[] {
  const widths = rows.reduce<number[]>(
    (widest, row) => row.map((cell, column) => Math.max(widest[column] ?? 0, getText(cell).length)),
    [],
  );
  return rows.map((row) =>
    row.flatMap((cell, column) => {
      const gap = (widths[column] ?? 0) - getText(cell).length + 2;
      return column === row.length - 1 ? [cell] : [cell, ' '.repeat(gap)];
    }),
  );
}
