import { LIMITS, type AgentDefinition } from '@holdpoint/core';
import { buildApprovalRules, toCodeReference } from '../code/agent-module';
import { loadSkills } from '../folder/skills';
import { loadPrompt } from '../load-prompt';
import { getPlace } from '../loading';
import { findGuardsOutsideTools } from '../misplaced-guards';
import { findUnsupportedFeatures } from '../omnigent/unsupported-features';
import { toPolicyRules } from '../omnigent/policy-rules';
import { refuse, report, type Place } from '../problems';
import { buildListedRules } from '../rules/agent-rules';
import { agentSchema, subAgentSchema, type AgentKeys } from '../schema/agent';
import { check } from '../schema/check';
import { HOOKS_REFUSAL } from '../upload/refusals';
import type { Assembly, Draft } from './assembly';
import { loadScript, resolveModel, requirePrice } from './model';
import { assembleTools, resolveModulePath } from './tools';

export function assembleAgent(draft: Draft, assembly: Assembly): AgentDefinition | undefined {
  const keys = checkAgentKeys(draft, assembly);
  if (!keys) return undefined;
  const { config, found, parent, at } = draft;
  const { module, upload } = assembly;
  const { name = parent?.toolName ?? '', rules = [], output, access, budget } = keys;
  const demoScript = found?.script === undefined ? undefined : loadScript(found.script, assembly);
  const model = resolveModel(keys, draft, demoScript, assembly);
  const prompt = loadPrompt(keys, config, found?.contents?.prompt, assembly);
  const hasUsd = budget?.usd !== undefined;
  const needsPrice = hasUsd || parent?.needsPrice === true;
  // One that only inherits both would repeat its parent's error.
  if (hasUsd || (needsPrice && model !== parent?.model)) {
    requirePrice(
      model,
      hasUsd ? getPlace(config, 'budget', 'usd') : getPlace(config, 'executor'),
      assembly,
    );
  }
  const inherited = { model, needsPrice, depth: (parent?.depth ?? 0) + 1, at };
  const placed = assembleTools(keys, draft, inherited, assembly);
  const tools = placed.map(({ tool }) => tool);
  return {
    name,
    description: keys.description ?? '',
    prompt,
    ...(keys.suggestions && { suggestions: keys.suggestions }),
    ...(upload && { organizationId: upload.organizationId }),
    ...model,
    ...(demoScript && { demoScript }),
    tools,
    rules: [
      ...placed.flatMap(({ approval }) => approval ?? []),
      ...buildApprovalRules(module?.code.get(at.join('.'))),
      ...buildListedRules({ name, rules, tools }, config, assembly),
      ...toPolicyRules(keys, config, tools, assembly),
    ],
    skills: loadSkills(found?.contents?.skillFolders ?? [], assembly.index, assembly),
    hooks: keys.hooks.map((path, at) =>
      resolveHookPath(path, getPlace(config, 'hooks', at), assembly),
    ),
    ...(module && { code: toCodeReference(module, at.join('.')) }),
    ...(output && { output }),
    ...(access && { access }),
    ...(budget && { budget }),
    history: keys.history,
    maxSteps: keys.max_steps,
    maxTools: keys.max_tools,
  };
}

function checkAgentKeys({ config, parent }: Draft, assembly: Assembly): AgentKeys | undefined {
  if (parent && parent.depth > LIMITS.subAgentDepth) {
    const message = `sub-agents are nested deeper than the limit of ${LIMITS.subAgentDepth}`;
    refuse(assembly, getPlace(config), message);
    return undefined;
  }
  const excesses = assembly.upload?.validateUpload(config) ?? [];
  report(assembly, excesses);
  if (excesses.length > 0) return undefined;
  const keys = check<AgentKeys>(parent ? subAgentSchema : agentSchema, config, assembly);
  if (!keys) return undefined;
  report(assembly, findGuardsOutsideTools(config));
  assembly.warnings.push(...findUnsupportedFeatures(config, keys.executor?.harness));
  if (parent && keys.access) {
    const message = '"access" would have no effect on a sub-agent. Put it on the top agent';
    refuse(assembly, getPlace(config, 'access'), message);
  }
  return keys;
}

function resolveHookPath(path: string, place: Place, assembly: Assembly): string {
  if (!assembly.upload) return resolveModulePath(path, place, 'a hooks module', assembly);
  refuse(assembly, place, HOOKS_REFUSAL);
  return path;
}
