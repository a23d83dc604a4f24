import type {
  CallableTool,
  FunctionToolDefinition,
  HttpToolDefinition,
  Suspension,
  Tool,
  ToolDefinition,
} from '@holdpoint/core';
import { argumentParser } from './arguments/parser';
import { describeError } from './function/describe-error';
import { functionCaller } from './function/function-tool';
import { loadFunction } from './function/load-function';
import { httpCaller } from './http/http-tool';
import { Variables } from './variables';

type Toolbox =
  | { kind: 'ready'; tools: Tool[]; secrets: string[] }
  /** `causes` says, for the log, why each missing tool could not be loaded. */
  | { kind: 'missing'; suspension: Suspension; causes: string[] };

interface Surroundings {
  /** What a function tool's `module` is relative to. */
  folder: string;
  variable: (name: string) => string | undefined;
}

/** An agent's tools with the secrets that they send, or else what they lack. Never rejects. */
export async function openToolbox(
  definitions: ToolDefinition[],
  { folder, variable }: Surroundings,
): Promise<Toolbox> {
  const variables = new Variables(variable);
  const tools: Tool[] = [];
  const missing: string[] = [];
  const causes: string[] = [];
  for (const definition of definitions) {
    if (definition.type !== 'http' && definition.type !== 'function') continue;
    const { name, description, parameters, effect, onDoubt } = definition;
    try {
      const call = await openCaller(definition, folder, variables);
      const parse = argumentParser(parameters);
      tools.push({ kind: 'callable', name, description, parameters, effect, onDoubt, parse, call });
    } catch (error) {
      missing.push(name);
      causes.push(`${name}: ${describeError(error)}`);
    }
  }

  if (missing.length > 0) {
    return { kind: 'missing', suspension: { reason: 'MISSING_TOOLS', missing }, causes };
  }
  if (variables.unset.size > 0) {
    const suspension: Suspension = { reason: 'MISSING_SECRETS', missing: [...variables.unset] };
    return { kind: 'missing', suspension, causes };
  }
  return { kind: 'ready', tools, secrets: [...variables.secrets] };
}

async function openCaller(
  definition: HttpToolDefinition | FunctionToolDefinition,
  folder: string,
  variables: Variables,
): Promise<CallableTool['call']> {
  switch (definition.type) {
    case 'http':
      return httpCaller(definition, variables);
    case 'function':
      return functionCaller(await loadFunction(definition, folder), definition.timeoutMs);
  }
}
