import { z } from 'zod';
import type { Turn } from '../loop/agent';
import type { HookInputs, HookName } from './hook-module';

export class HookFailure extends Error {}

export function hasHook({ agent }: Turn, name: HookName): boolean {
  return agent.hooks.some((module) => module[name] !== undefined);
}

/**
 * Calls each module's hook in turn, with what the one before it changed, and returns all changes.
 * A hook gets a copy, so only what it returns has any effect.
 */
export async function runHook<Name extends HookName, Changes extends object>(
  { agent, run }: Turn,
  name: Name,
  input: HookInputs[Name],
  changesSchema: z.ZodType<Changes>,
): Promise<Partial<Changes>> {
  const changes: Partial<Changes> = {};
  for (const module of agent.hooks) {
    const hook = module[name];
    if (!hook) continue;
    try {
      const returned = await hook(copyOf({ ...input, ...changes, run }));
      // Through JSON, because that is how a change is recorded and comes back after a takeover.
      const json: unknown = JSON.parse(JSON.stringify(returned ?? {}));
      Object.assign(changes, changesSchema.parse(json));
    } catch (error) {
      throw new HookFailure(`The hook ${name} ${describe(error)}`);
    }
  }
  return changes;
}

function copyOf<Input extends object>(input: Input): Input {
  const isData = (value: unknown) => typeof value !== 'function' && !(value instanceof Error);
  const entries = Object.entries(input).map(([key, value]: [string, unknown]) => [
    key,
    isData(value) ? structuredClone(value) : value,
  ]);
  return Object.fromEntries(entries) as Input;
}

function describe(error: unknown): string {
  if (error instanceof z.ZodError) return `returned something wrong: ${z.prettifyError(error)}`;
  const { message } = Object(error) as Partial<Error>;
  return `failed: ${message ?? String(error)}`;
}
