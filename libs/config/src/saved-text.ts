const LINE_END = /\r\r?\n|\r/g;

/** The same text whichever way an editor saved it: UTF-8 or UTF-16, with any line ends. */
export function savedText(bytes: Buffer): string {
  return new TextDecoder(encodingOf(bytes)).decode(bytes).replace(LINE_END, '\n');
}

function encodingOf([first, second]: Buffer): string {
  if ((first === 0xff && second === 0xfe) || (first && second === 0)) return 'utf-16le';
  if ((first === 0xfe && second === 0xff) || (first === 0 && second)) return 'utf-16be';
  return 'utf-8';
}
