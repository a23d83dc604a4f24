import { argumentParser } from './parser';

const object = (properties, more = {}) => ({ type: 'object', properties, ...more });
const parse = (schema, args) =>
  argumentParser(schema)(typeof args === 'string' ? args : JSON.stringify(args));
const text = { type: 'string' };

it('reads empty text as no arguments', () => {
  expect(parse({}, ' ')).toEqual({ kind: 'valid', arguments: {} });
});

it.each([
  ['not valid JSON', '{"a":'],
  ['must be a JSON object', '[]'],
  ['longer than 256 KiB', `{"a":"${'é'.repeat(128 * 1024)}"}`],
  ['nested deeper than 100', `{"a":${'['.repeat(50_000)}${']'.repeat(50_000)}}`],
  ['too large to be exact', '{"id":12345678901234567890}'],
  ['too large to be exact', '{"amount":1e999}'],
])('refuses arguments with "%s"', (words, args) => {
  expect(parse({}, args).error).toEqual({
    code: 'invalid_arguments',
    message: expect.stringContaining(words),
  });
});

it('names each problem and what would be right', () => {
  const schema = object(
    { id: text, amount: { type: 'number' }, to: object({ kind: { enum: ['card', 'bank'] } }) },
    { required: ['id'], additionalProperties: false },
  );
  const { error } = parse(schema, { id: null, amount: '5', to: { kind: 'cash' }, extra: 1 });
  expect(error.message).toBe(
    `The arguments do not fit the tool's schema: "id" is required; "extra" is not a known property; ` +
      '"amount" must be number; "to.kind" must be one of ["card","bank"].',
  );
});

it('drops only the nulls that the schema does not allow', () => {
  const line = object({ note: text, gift: { type: ['string', 'null'] } });
  const schema = object(
    { 'a/b': text, free: {}, lines: { type: 'array', items: { $ref: '#/$defs/line' } } },
    { $defs: { line }, additionalProperties: false },
  );
  const args = { 'a/b': null, free: null, stray: null, lines: [{ note: null, gift: null }] };
  expect(parse(schema, args).arguments).toEqual({ free: null, lines: [{ gift: null }] });
});

it('keeps a null that the fitting branch of a union allows', () => {
  const branch = (kind, until) => object({ kind: { const: kind }, until, note: text });
  const schema = object({
    plan: { anyOf: [branch('fixed', text), branch('open', { type: 'null' })] },
  });
  const args = { plan: { kind: 'open', until: null, note: null } };
  expect(parse(schema, args).arguments).toEqual({ plan: { kind: 'open', until: null } });
});

it.each([
  ['http://json-schema.org/draft-07/schema#', { items: [text] }, ['a'], [1]],
  ['https://json-schema.org/draft/2019-09/schema', { items: [text] }, ['a'], [1]],
  ['https://json-schema.org/draft/2020-12/schema', { prefixItems: [text] }, ['a'], [1]],
  [undefined, { format: 'email', 'x-label': 'Email' }, 'a@example.com', 'a'],
  [undefined, { pattern: '^[a-z\\_]+$' }, 'a_b', 'A'],
  [undefined, { multipleOf: 0.01 }, 19.99, 19.999],
])('under %s, checks %j', ($schema, value, good, bad) => {
  const schema = object({ value }, { $schema, $id: 'shared', $async: true });
  expect([good, bad].map((one) => parse(schema, { value: one }).kind)).toEqual([
    'valid',
    'invalid',
  ]);
});
