/** Text as one word of a command that a person may paste. */
export function quote(text: string): string {
  return `'${text.replaceAll("'", String.raw`'\''`)}'`;
}

export function quoteIfNeeded(text: string): string {
  return /^[\w./-]+$/.test(text) ? text : quote(text);
}
