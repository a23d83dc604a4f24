import { demoScriptSchema, type DemoScript } from '@holdpoint/core';
import { findBackendLeaks } from '../leaks-to-tenant';
import { getSourcePart, getPlace, readYaml, type LoadContext } from '../loading';
import { refuse, report, readOrReport, type Place } from '../problems';
import type { AgentKeys } from '../schema/agent';
import { check } from '../schema/check';
import { DEMO } from '../schema/executor';
import { validateScript } from '../upload/upload-cost';
import type { Assembly, Draft, Model, Parent } from './assembly';

export function loadScript(file: string, loading: LoadContext): DemoScript | undefined {
  const source = readYaml(file, loading);
  const script = source && check(demoScriptSchema, source, loading);
  if (source && script && loading.upload) {
    readOrReport(loading, file, () => validateScript(script, source));
  }
  return script;
}

/** The one that the agent's `executor` gives, or else its parent's. */
export function resolveModel(
  { executor = {} }: AgentKeys,
  { config, found, parent }: Draft,
  script: DemoScript | undefined,
  assembly: Assembly,
): Model {
  const { backend, backendName } = executor;
  if (backend && !assembly.upload) {
    report(assembly, findBackendLeaks(backend, getSourcePart(config, 'executor')));
  }
  if (backendName === undefined) return backend ? { backend } : inheritModel(parent, script);
  const place = getPlace(config, 'executor', 'backend');
  if (backendName !== DEMO) {
    assembly.mentions.push({ ...place, kind: 'backend', name: backendName });
    return { backendName };
  }
  if (found?.script === undefined) {
    const advice = found
      ? `Add ${found.scriptName} beside this file`
      : 'Give this sub-agent a folder with demo.yaml';
    refuse(assembly, place, `the demo backend needs a script. ${advice}`);
  }
  return script ? { backend: { api: DEMO, script } } : {};
}

/** `budget.usd` can be enforced only for a model that has a price. */
export function requirePrice(
  { backend, backendName }: Model,
  place: Place,
  assembly: Assembly,
): void {
  if (backendName) assembly.mentions.push({ ...place, kind: 'priced backend', name: backendName });
  if (!backend || backend.api === DEMO || backend.price) return;
  const message =
    'budget.usd cannot count a model with no price. Add "price: { input, output }" to its executor, in dollars for a million tokens';
  refuse(assembly, place, message);
}

/** A sub-agent of a demo plays its own script, if it has one. */
function inheritModel(parent: Parent | undefined, script: DemoScript | undefined): Model {
  if (script && parent?.model.backend?.api === DEMO) return { backend: { api: DEMO, script } };
  return parent?.model ?? {};
}
