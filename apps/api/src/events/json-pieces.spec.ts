import { stringifyInChunks, PIECE_LENGTH } from './json-pieces';

test('a short value is one piece', () => {
  expect([...stringifyInChunks({ at: new Date(0) }, '<', '>')]).toEqual([
    '<{"at":"1970-01-01T00:00:00.000Z"}>',
  ]);
});

test('long texts come in short pieces, and parse back whole wherever they are cut', () => {
  const value = { odd: `a${'😀'.repeat(PIECE_LENGTH * 2)}`, list: ['"\n\\.'.repeat(PIECE_LENGTH)] };
  const pieces = [...stringifyInChunks(value, '', '')];
  const received = Buffer.concat(pieces.map((piece) => Buffer.from(piece))).toString();

  expect(JSON.parse(received)).toEqual(value);
  expect(Math.max(...pieces.map(({ length }) => length))).toBeLessThan(PIECE_LENGTH * 2);
});
