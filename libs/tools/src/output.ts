import {
  type Agent,
  excessIn,
  type Json,
  type JsonObject,
  type ParsedOutput,
} from '@holdpoint/core';
import { checkerOf, TOO_COSTLY } from './arguments/schema-checker';
import { describeProblems } from './arguments/parser';
import { cutMessage, hasInexactNumber } from './result';

/** Only a fence around the whole answer: of several blocks, none is known to be the answer. */
const FENCED = /^```(?:json\w?)?([^]*)```$/i;

/** How an answer is checked against `output`, and what tells the model so. */
export function outputFormat(schema: JsonObject): { output: Agent['output']; appendix: string } {
  const checker = checkerOf(schema);

  function parse(text: string): ParsedOutput {
    const json = FENCED.exec(text.trim())?.[1] ?? text.trim();
    const excess = excessIn(json);
    if (excess) return invalid(excess);
    let output: Json;
    try {
      output = JSON.parse(json) as Json;
    } catch {
      return invalid('is not JSON');
    }
    if (hasInexactNumber(output)) return invalid('holds a number too large to be exact');
    const checked = checker<ParsedOutput>(json, (validate) =>
      validate(output)
        ? { kind: 'valid', output }
        : invalid(`does not fit the schema: ${describeProblems(validate, 'the answer')}`),
    );
    return checked ?? invalid(TOO_COSTLY);
  }

  const request = 'Give your final answer as JSON that fits this JSON Schema, with no other text:';
  return { output: { schema, parse }, appendix: `${request}\n${JSON.stringify(schema)}` };
}

function invalid(problem: string): ParsedOutput {
  return { kind: 'invalid', problem: cutMessage(`${problem}.`) };
}
