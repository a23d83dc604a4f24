import { HOOK_NAMES, type HookModule } from '@holdpoint/core';
import { distance } from 'fastest-levenshtein';
import { describeError } from '../function/describe-error';
import { runWithTimeout } from '../function/timeout';

const HOOK_TIMEOUT_MS = 60_000;
/** The most edits that still count as a typo. */
const MISSPELT_WITHIN = 2;

type Hook = (input: unknown) => unknown;

/** Throws where a hook was evidently meant and would never run, since it may be a guard. */
export function extractHooks(exports: unknown): HookModule {
  const named = Object(exports) as Record<string, unknown>;
  const all = { ...(Object(named.default) as Record<string, unknown>), ...named };
  for (const name of Object.keys(all)) refuseMisspelling(name, all);

  const hooks: HookModule = {};
  for (const name of HOOK_NAMES.filter((each) => all[each] !== undefined)) {
    const hook = all[name];
    if (typeof hook !== 'function') throw new Error(`The export "${name}" is not a function.`);
    hooks[name] = wrapHook((hook as Hook).bind(all));
  }
  if (Object.keys(hooks).length > 0) return hooks;
  throw new Error(`The module exports no hook. The hooks are ${HOOK_NAMES.join(', ')}.`);
}

function refuseMisspelling(name: string, all: Record<string, unknown>): void {
  const plain = name.toLowerCase().replace(/[-_]/g, '');
  const edits = (hook: string) => distance(hook.toLowerCase(), plain);
  const [meant] = HOOK_NAMES.filter((hook) => edits(hook) <= MISSPELT_WITHIN).sort(
    (a, b) => edits(a) - edits(b),
  );
  if (meant && all[meant] === undefined && meant !== name && typeof all[name] === 'function') {
    throw new Error(`The export "${name}" is not a hook. Did you mean "${meant}"?`);
  }
}

/** The hook ends in time, and its error holds no stack or host path. */
function wrapHook(hook: Hook): Hook {
  const invoke = async (input: unknown) => {
    try {
      return await hook(input);
    } catch (error) {
      throw new Error(describeError(error), { cause: error });
    }
  };
  return (input) =>
    runWithTimeout(invoke(input), HOOK_TIMEOUT_MS, () => {
      throw new Error(`It did not return within ${HOOK_TIMEOUT_MS / 1000} s.`);
    });
}
