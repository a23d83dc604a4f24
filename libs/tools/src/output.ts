import {
  type Agent,
  findExceededLimit,
  type Json,
  type JsonObject,
  type ParsedOutput,
} from '@holdpoint/core';
import { createChecker, TOO_COSTLY } from './arguments/schema-checker';
import { describeProblems } from './arguments/parser';
import { truncateMessage, hasInexactNumber } from './result';

/** Only a fence around the whole answer: of several blocks, none is known to be the answer. */
const FENCED = /^```(?:json\w?)?([^]*)```$/i;

/** How an answer is checked against `output`, and what tells the model so. */
export function createOutputFormat(schema: JsonObject): {
  output: Agent['output'];
  appendix: string;
} {
  const checker = createChecker(schema);

  function parse(text: string): ParsedOutput {
    const json = FENCED.exec(text.trim())?.[1] ?? text.trim();
    const excess = findExceededLimit(json);
    if (excess) return toInvalidOutput(excess);
    let output: Json;
    try {
      output = JSON.parse(json) as Json;
    } catch {
      return toInvalidOutput('is not JSON');
    }
    if (hasInexactNumber(output)) return toInvalidOutput('holds a number too large to be exact');
    const checked = checker<ParsedOutput>(json, (validate) =>
      validate(output)
        ? { kind: 'valid', output }
        : toInvalidOutput(`does not fit the schema: ${describeProblems(validate, 'the answer')}`),
    );
    return checked ?? toInvalidOutput(TOO_COSTLY);
  }

  const request = 'Give your final answer as JSON that fits this JSON Schema, with no other text:';
  return { output: { schema, parse }, appendix: `${request}\n${JSON.stringify(schema)}` };
}

function toInvalidOutput(problem: string): ParsedOutput {
  return { kind: 'invalid', problem: truncateMessage(`${problem}.`) };
}
