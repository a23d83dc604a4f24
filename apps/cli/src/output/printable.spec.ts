import fc from 'fast-check';
import { toPrintable, toPrintableJson } from './printable';

describe('printable', () => {
  it.each([
    ['an escape sequence', '\x1b[2J', '\\u001b[2J'],
    ['its one-character form', '\x9b2J', '\\u009b2J'],
    ['a carriage return', 'a\rb', 'a\\u000db'],
    ['a line break', 'a\nb', 'a\\nb'],
    ['a change of direction', '\u202e001\u2069', '\\u202e001\\u2069'],
    ['a lone surrogate', '\ud800', '\\ud800'],
  ])('spells out %s', (_name, text, shown) => {
    expect(toPrintable(text)).toBe(shown);
  });

  it('leaves ordinary text in any script alone', () => {
    const text = 'Grüße\t你好 שלום می\u200cخواهم 👩\u200d💻';
    expect(toPrintable(text)).toBe(text);
  });
});

describe('toPrintableJson', () => {
  it('shows the characters that would make two values look alike', () => {
    expect(toPrintableJson('a\u200bb\u00a0c\u{e0041}\x7f')).toBe(
      '"a\\u200bb\\u00a0c\\udb40\\udc41\\u007f"',
    );
  });

  it('parses to the value that it was given, and holds nothing for a terminal to act on', () => {
    const unit = fc.integer({ min: 0, max: 0x2100 }).map((code) => String.fromCharCode(code));
    fc.assert(
      fc.property(fc.array(fc.string({ unit })), (value) => {
        const shown = toPrintableJson(value, 2);
        expect(JSON.parse(shown)).toEqual(value);
        expect(shown.replaceAll('\n', '')).not.toMatch(/[\p{Cc}\p{Cf}]/u);
      }),
      { seed: 1, numRuns: 300 },
    );
  });
});
