import { Transcript } from '@holdpoint/contract';
import { Channel } from '../../output/channel';
import { TranscriptPrinter } from './transcript-printer';

const text = (piece) => ({ type: 'text_delta', payload: { text: piece } });
const completed = { type: 'response_completed', payload: {} };

function shown(events, { colours = false } = {}) {
  const writes = [];
  const write = (piece) => writes.push(Buffer.from(piece));
  const terminal = { isTTY: true, columns: 80, rows: 24, hasColors: () => colours, write };
  const channel = new Channel(terminal);
  const printer = new TranscriptPrinter({ answer: channel, reasoning: channel, notes: channel });
  for (const event of [...events, completed]) printer.show(event, new Transcript());
  return Buffer.concat(writes).toString();
}

test('text looks the same wherever its deltas are cut, and holds no escape sequence', () => {
  const whole = 'a\x1b]0;title\x07\r\n😀\x9b2J\rb\n';
  for (let cut = 0; cut <= whole.length; cut++) {
    expect(shown([text(whole.slice(0, cut)), text(whole.slice(cut))])).toBe(
      'a\\u001b]0;title\\u0007\n😀\\u009b2J\\u000db\n',
    );
  }
});

test('reasoning stands apart from the answer, with or without colour', () => {
  const events = [{ type: 'reasoning_delta', payload: { text: 'Hm' } }, text('Yes')];
  expect(shown(events)).toBe('┊ Hm\nYes\n');
  expect(shown(events, { colours: true })).toContain('\x1b[2mHm\x1b[22m\nYes');
});

test('a call takes one line, with its result and time', () => {
  const toolCall = {
    id: '1',
    name: 'look',
    arguments: { id: 7 },
    status: 'SUCCEEDED',
    result: 'a\n\x1b',
    durationMs: 12,
  };
  expect(
    shown([
      text('So'),
      { type: 'tool_call_started', toolCall },
      { type: 'tool_call_completed', toolCall },
    ]),
  ).toBe('So\n✓ look {"id":7} → "a\\n\\u001b" 12 ms\n');
});

test('a restarted step is erased, wrapped rows included', () => {
  const events = [text(`${'x'.repeat(81)}\ny`), { type: 'step_restarted', payload: {} }];
  expect(shown(events, { colours: true })).toContain('y\n\r\x1b[3A\x1b[J');
  expect(shown(events)).toContain('y\nThat attempt is dropped');
});
