import type { Price } from './definition';
import type { Usage } from './model';

export const NO_USAGE: Usage = { inputTokens: 0, outputTokens: 0 };

export function priced(usage: Usage, price: Price | undefined): Usage {
  if (!price) return usage;
  const costUsd = (usage.inputTokens * price.input + usage.outputTokens * price.output) / 1e6;
  return { ...usage, costUsd };
}

/** The cost stays unknown until some part has a price. */
export function addUsage(a: Usage, b: Usage, sign: 1 | -1 = 1): Usage {
  const sum = {
    inputTokens: a.inputTokens + sign * b.inputTokens,
    outputTokens: a.outputTokens + sign * b.outputTokens,
  };
  if (a.costUsd === undefined && b.costUsd === undefined) return sum;
  return { ...sum, costUsd: (a.costUsd ?? 0) + sign * (b.costUsd ?? 0) };
}
