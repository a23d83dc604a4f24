import { askDecision } from './ask-decision';

test.each([
  ['TOOL_CALL', ['', 'your order', 'Y'], { approved: true }],
  ['TOOL_CALL', ['your order'], undefined],
  ['INPUT', ['n'], { approved: false }],
  ['TOOL_CALL', ['r', 'Too much'], { approved: false, reason: 'Too much' }],
  ['QUESTION', ['Blue'], { approved: true, result: 'Blue' }],
  ['QUESTION', [''], { approved: false }],
  ['IN_DOUBT', ['y', 'u'], { approved: false }],
  ['IN_DOUBT', ['s'], { approved: true }],
  ['IN_DOUBT', ['t', '{"id":7}'], { approved: true, result: { id: 7 } }],
  ['IN_DOUBT', ['t', 'null'], { approved: true, result: { ok: true } }],
])('a %s hold answered with %j gives %j', async (kind, typed, verdict) => {
  const read = async () => typed.shift();
  const input = { readChoice: read, readReply: read };
  expect(await askDecision({ kind }, input, new AbortController().signal)).toEqual(verdict);
});
