import { createOutputFormat } from './output';

const schema = { type: 'object', properties: { total: { type: 'number' } }, required: ['total'] };
const { output, appendix } = createOutputFormat(schema);

it('tells the model the schema', () => {
  expect(appendix).toContain(JSON.stringify(schema));
});

it.each(['{"total":3}', '```json\r\n{"total":3}\r\n```\n', '\n```\n{"total":3}\n```'])(
  'reads %j as the answer',
  (text) => expect(output.parse(text)).toEqual({ kind: 'valid', output: { total: 3 } }),
);

it.each([
  ['The total is 3.', 'is not JSON.'],
  ['```json\n{"total":3}\n```\n```json\n{"total":4}\n```', 'is not JSON.'],
  ['{"total":"3"}', 'does not fit the schema: "total" must be number.'],
  ['[]', 'does not fit the schema: the answer must be object.'],
  ['{"total":12345678901234567890}', 'holds a number too large to be exact.'],
])('says of %j that it %s', (text, problem) => {
  expect(output.parse(text)).toEqual({ kind: 'invalid', problem });
});
