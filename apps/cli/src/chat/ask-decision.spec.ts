import { once } from 'node:events';
import { PassThrough } from 'node:stream';
import { askDecision } from './ask-decision';
import { PipedInput } from './input/piped-input';

const ACTIONS = {
  TOOL_CALL: ['APPROVE', 'EDIT', 'DENY'],
  INPUT: ['APPROVE', 'DENY'],
  QUESTION: ['ANSWER', 'DECLINE'],
  IN_DOUBT: ['RECORD_RESULT', 'RESEND', 'LEAVE_UNKNOWN'],
};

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
  ['IN_DOUBT', ['t', 'null'], { approved: true, result: {} }],
])('a %s hold answered with %j gives %j', async (kind, typed, verdict) => {
  const read = async () => typed.shift();
  const input = { readChoice: read, readReply: read };
  expect(
    await askDecision({ viewerActions: ACTIONS[kind] }, input, new AbortController().signal),
  ).toEqual(verdict);
});

test('a pipe can send a choice and its reason together, but not before the question', async () => {
  const source = new PassThrough();
  const input = new PipedInput(source);
  const ask = () =>
    askDecision({ viewerActions: ACTIONS.TOOL_CALL }, input, new AbortController().signal);
  const verdict = ask();
  source.write('r\nToo much\n');
  expect(await verdict).toEqual({ approved: false, reason: 'Too much' });

  await Promise.all([once(source, 'data'), source.write('y\n')]);
  expect(await ask()).toBeUndefined();
});
