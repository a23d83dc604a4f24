import fc from 'fast-check';
import { Redactor } from './redaction';
import { StreamRedactor } from './stream-redactor';

const SECRET = 'abaabab0';

function streamed(pieces: string[]): string {
  const stream = new StreamRedactor(new Redactor({ secrets: [SECRET], paths: [] }));
  return pieces.map((piece) => (stream.add(piece), stream.take())).join('');
}

const piecesOf = (...units: string[]) => fc.array(fc.constantFrom(...units), { size: 'medium' });

test('text with no secret comes out as it went in, however nearly it spells one', () => {
  const property = fc.property(piecesOf('a', 'b', 'ab', 'aba', ' '), (pieces) => {
    expect(streamed([...pieces, '.'])).toBe(`${pieces.join('')}.`);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test('a secret in any pieces is replaced', () => {
  const property = fc.property(piecesOf('a', 'b', 'aba', 'abab0', 'baabab0', SECRET), (pieces) => {
    const text = streamed(pieces);
    expect(text).not.toContain(SECRET);
    expect(text.split('[redacted]')).toHaveLength(pieces.join('').split(SECRET).length);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test('text that merely ends as a secret begins is shown whole', () => {
  expect(streamed(['A tab'])).toBe('A tab');
});
