import {
  type Agent,
  isNestedDeeperThan,
  type Json,
  type JsonObject,
  LIMITS,
  type ParsedOutput,
} from '@holdpoint/core';
import { describeProblems } from './arguments/problems';
import { compileSchema } from './arguments/schema';
import { cutMessage, hasInexactNumber } from './result';

/** Only a fence around the whole answer: of several blocks, none is known to be the answer. */
const FENCED = /^```(?:json\w?)?([^]*)```$/i;

/** How an answer is checked against `output`, and what tells the model so. */
export function outputFormat(schema: JsonObject): { output: Agent['output']; appendix: string } {
  const validate = compileSchema(schema);

  function parse(text: string): ParsedOutput {
    const answer = text.trim();
    let output: Json;
    try {
      output = JSON.parse(FENCED.exec(answer)?.[1] ?? answer) as Json;
    } catch {
      return invalid('is not JSON');
    }
    if (isNestedDeeperThan(output, LIMITS.nesting)) {
      return invalid(`is nested deeper than ${LIMITS.nesting} levels`);
    }
    if (hasInexactNumber(output)) return invalid('holds a number too large to be exact');
    if (validate(output)) return { kind: 'valid', output };
    return invalid(`does not fit the schema: ${describeProblems(validate, 'the answer')}`);
  }

  const request = 'Give your final answer as JSON that fits this JSON Schema, with no other text:';
  return { output: { schema, parse }, appendix: `${request}\n${JSON.stringify(schema)}` };
}

function invalid(problem: string): ParsedOutput {
  return { kind: 'invalid', problem: cutMessage(`${problem}.`) };
}
