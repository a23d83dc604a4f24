import { z } from 'zod';

function isPattern(source: string): boolean {
  try {
    new RegExp(source, 'i');
    return true;
  } catch {
    return false;
  }
}

/**
 * One model step: it says something, calls a tool, or both. In `say`, `on_error` and the strings of
 * `args`, `{{…}}` reads:
 *
 * - `{{message}}`: what the user wrote;
 * - `{{match.NAME}}`: the scene's named group, or else its default;
 * - `{{result}}`, `{{result.a.b}}`: the latest call's result, or a field of it if it is JSON;
 * - `{{results.TOOL}}`, `{{results.TOOL.a.b}}`: the same for that tool's latest call in this turn.
 *
 * What is not there reads as empty. `{{a | b}}` is the first of the two that is there. An argument
 * becomes a number or a boolean where the tool's schema asks for one, and is left out if empty.
 */
const stepSchema = z
  .strictObject({
    say: z.string().optional(),
    /** A tool's name. A step without one is the final answer. */
    call: z.string().optional(),
    args: z.record(z.string(), z.json()).optional(),
    /**
     * The final answer if the call fails or is declined; `{{result}}` is then what the model was
     * told. Without it the script goes on to the next step.
     */
    on_error: z.string().optional(),
  })
  .refine(({ say, call }) => say !== undefined || call !== undefined, 'a step needs say or call');

const sceneSchema = z.strictObject({
  /** A regular expression, searched for in the user's latest message without regard to case. */
  match: z.string().refine(isPattern, 'not a valid regular expression'),
  /** Values for the named groups that matched nothing. */
  defaults: z.record(z.string(), z.union([z.string(), z.number()])).optional(),
  /** Played in order, one for each model step. */
  steps: z
    .array(stepSchema)
    .min(1)
    .refine(
      (steps) => steps.every(({ call }, at) => (call === undefined) === (at === steps.length - 1)),
      'every step but the last needs a call, and the last only says the answer',
    ),
});

/**
 * What the `demo` backend plays in place of a model. The first scene that matches is played.
 *
 * ```yaml
 * scenes:
 *   - match: 'refund(?: (?<amount>\d+))?(?:.*order (?<id>[\w-]+))?'
 *     defaults: { id: A-1001 }
 *     steps:
 *       - call: get_order
 *         args: { id: '{{match.id}}' }
 *         on_error: I cannot find order {{match.id}}.
 *       - say: I will ask for the refund.
 *         call: refund
 *         args: { id: '{{match.id}}', amount: '{{match.amount | result.total}}' }
 *         on_error: 'No refund was made: {{result}}'
 *       - say: I refunded {{result.amount}} for {{results.get_order.item}}.
 * fallback: Try "Refund order A-1001".
 * ```
 */
export const demoScriptSchema = z.strictObject({
  scenes: z.array(sceneSchema),
  /** The answer when no scene matches. It may read `{{message}}`. */
  fallback: z.string(),
});

export type DemoScript = z.infer<typeof demoScriptSchema>;
