import { reasoningItemsOf } from './reasoning-items';

test("a provider's reasoning is left out of a step from which anything was redacted", () => {
  const output = [{ type: 'thinking', thinking: 'Read the file' }];
  const step = { reasoning: 'Read the file', native: { output } };
  expect(reasoningItemsOf(step)).toEqual(output);
  expect(reasoningItemsOf({ ...step, redacted: true })).toEqual([]);
});
