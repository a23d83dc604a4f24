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
  expect(redactor.redactText('Unknown key: server-key.')).toBe('[redacted][redacted].');
});

test('none of a secret is shown, wherever it is cut', () => {
  expect(streamed([...`Key: ${SECRET}. The end.`])).toBe('Key: [redacted]. The end.');
});

describe('a secret that a server echoes', () => {
  const secret = 'p@ss w/rd&??>~ü1';
  const redactor = new Redactor({ secrets: [secret], paths: [] });

  test.each([
    ['a form', 'p%40ss+w%2Frd%26%3F%3F%3E%7E%C3%BC1'],
    ['a URL in lower case', 'p%40ss%20w%2frd%26%3f%3f%3e~%c3%bc1'],
    ['JSON with escaped slashes', 'p@ss w\\/rd&??>~ü1'],
    ['HTML', 'p@ss w/rd&amp;??&gt;~ü1'],
    ['hex', Buffer.from(secret).toString('hex')],
  ])('in %s is replaced', (_, echoed) => {
    expect(redactor.redactText(`Got ${echoed}.`)).toBe('Got [redacted].');
  });

  test.each(['base64', 'base64url'] as const)('in %s is replaced, at any offset', (alphabet) => {
    for (const before of ['', 'a', 'a:']) {
      const echoed = Buffer.from(`${before}${secret}!`).toString(alphabet);
      expect(redactor.redactText(echoed)).toMatch(/^.{0,3}\[redacted\].{0,5}$/);
    }
  });
});

test('a short secret is replaced, unless it reads as a word or a number', () => {
  const redactor = new Redactor({ secrets: ['hunter2', 'ollama', '202401', 'v1'], paths: [] });
  expect(redactor.redactText('hunter2 ollama 202401 v1')).toBe('[redacted] ollama 202401 v1');
});
