import type { Step } from '../journal/entry';
import { isJsonObject, type Json } from '../json';

const REASONING_TYPES = new Set<Json | undefined>(['reasoning', 'thinking', 'redacted_thinking']);

/** The reasoning in a provider's own output, as it came. */
export function reasoningItemsOf({ native, withheld }: Step): Json[] {
  if (!native || withheld) return [];
  const { output } = native;
  if (isJsonObject(output)) {
    return Array.isArray(output.reasoning_details) ? output.reasoning_details : [];
  }
  return (Array.isArray(output) ? output : [])
    .filter(isJsonObject)
    .filter(({ type, thought }) => REASONING_TYPES.has(type) || thought === true);
}
