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
    expect(streamed([...pieces, '. The end.'])).toBe(`${pieces.join('')}. The end.`);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test('a secret in any pieces is replaced', () => {
  const property = fc.property(piecesOf('a', 'b', 'aba', 'abab0', 'baabab0', SECRET), (pieces) => {
    const text = streamed([...pieces, '. The end.']);
    expect(text).not.toContain(SECRET);
    expect(text.split('[redacted]')).toHaveLength(pieces.join('').split(SECRET).length);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test('text that merely ends as a secret begins is shown whole', () => {
  expect(streamed(['A tab'])).toBe('A tab');
});

test('what is held back does not tell a right guess at the next character from a wrong one', () => {
  for (let known = 4; known < SECRET.length - 1; known += 1) {
    const guessed = (next: string) => streamed([`Say ${SECRET.slice(0, known)}${next}`]);
    expect(guessed('?').length).toBe(guessed(SECRET.charAt(known)).length);
  }
});

test('a secret that overlaps another uncovers none of it', () => {
  const redactor = new Redactor({ secrets: ['server-key', 'Unknown key: s'], paths: [] });
  expect(redactor.text('Unknown key: server-key.')).toBe('[redacted][redacted].');
});
