import { LIMITS, type AgentDefinition } from '@holdpoint/core';
import { approvalRules, referenceTo } from '../code/agent-module';
import { loadSkills } from '../folder/skills';
import { loadPrompt } from '../load-prompt';
import { placeIn } from '../loading';
import { guardsOutsideTools } from '../misplaced-guards';
import { findUnsupportedFeatures } from '../omnigent/unsupported-features';
import { policyRules } from '../omnigent/policy-rules';
import { refuse, report, type Place } from '../problems';
import { listedRules } from '../rules/agent-rules';
import { agentSchema, subAgentSchema, type AgentKeys } from '../schema/agent';
import { check } from '../schema/check';
import { HOOKS_REFUSAL } from '../upload/refusals';
import type { Assembly, Draft } from './assembly';
import { loadScript, modelOf, requirePrice } from './model';
import { assembleTools, modulePath } from './tools';

export function assembleAgent(draft: Draft, assembly: Assembly): AgentDefinition | undefined {
  const keys = checkedKeys(draft, assembly);
  if (!keys) return undefined;
  const { config, found, parent, at } = draft;
  const { module, upload } = assembly;
  const { name = parent?.toolName ?? '', rules = [], output, access, budget } = keys;
  const demoScript = found?.script === undefined ? undefined : loadScript(found.script, assembly);
  const model = modelOf(keys, draft, demoScript, assembly);
  const prompt = loadPrompt(keys, config, found?.contents?.prompt, assembly);
  const hasUsd = budget?.usd !== undefined;
  const needsPrice = hasUsd || parent?.needsPrice === true;
  // One that only inherits both would repeat its parent's error.
  if (hasUsd || (needsPrice && model !== parent?.model)) {
    requirePrice(
      model,
      hasUsd ? placeIn(config, 'budget', 'usd') : placeIn(config, 'executor'),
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
      ...approvalRules(module?.code.get(at.join('.'))),
      ...listedRules({ name, rules, tools }, config, assembly),
      ...policyRules(keys, config, tools, assembly),
    ],
    skills: loadSkills(found?.contents?.skillFolders ?? [], assembly.index, assembly),
    hooks: keys.hooks.map((path, at) => hookPath(path, placeIn(config, 'hooks', at), assembly)),
    ...(module && { code: referenceTo(module, at.join('.')) }),
    ...(output && { output }),
    ...(access && { access }),
    ...(budget && { budget }),
    history: keys.history,
    maxSteps: keys.max_steps,
    maxTools: keys.max_tools,
  };
}

function checkedKeys({ config, parent }: Draft, assembly: Assembly): AgentKeys | undefined {
  if (parent && parent.depth > LIMITS.subAgentDepth) {
    const message = `sub-agents are nested deeper than the limit of ${LIMITS.subAgentDepth}`;
    refuse(assembly, placeIn(config), message);
    return undefined;
  }
  const excesses = assembly.upload?.screen(config) ?? [];
  report(assembly, excesses);
  if (excesses.length > 0) return undefined;
  const keys = check<AgentKeys>(parent ? subAgentSchema : agentSchema, config, assembly);
  if (!keys) return undefined;
  report(assembly, guardsOutsideTools(config));
  assembly.warnings.push(...findUnsupportedFeatures(config, keys.executor?.harness));
  if (parent && keys.access) {
    const message = '"access" would have no effect on a sub-agent. Put it on the top agent';
    refuse(assembly, placeIn(config, 'access'), message);
  }
  return keys;
}

function hookPath(path: string, place: Place, assembly: Assembly): string {
  if (!assembly.upload) return modulePath(path, place, 'a hooks module', assembly);
  refuse(assembly, place, HOOKS_REFUSAL);
  return path;
}
