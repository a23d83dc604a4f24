import type { Message } from '../agent/model';
import { applyEdit, editBetween, hookMessagesSchema, toHookMessage } from './message-edits';

const file = { id: 'own', name: 'a.pdf', mediaType: 'application/pdf', size: 3, sha256: 'abc' };
const message: Message = { role: 'user', text: 'Card 4242', files: [file] };
const before = { instructions: '', messages: [message] };

function edited(change: object) {
  const messages = hookMessagesSchema.parse([{ ...toHookMessage(message), ...change }]);
  return applyEdit(before, editBetween(before, { messages })).messages;
}

test('a message that a hook rewords keeps its files', () => {
  expect(edited({ content: 'Card' })).toEqual([{ role: 'user', text: 'Card', files: [file] }]);
});

test.each([[[]], [[{ ...file, id: 'other' }]]])('a hook can drop files, and add none', (files) => {
  expect(edited({ files })).toEqual([{ role: 'user', text: 'Card 4242' }]);
});
