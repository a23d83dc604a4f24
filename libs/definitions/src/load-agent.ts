import { demoScriptSchema, LIMITS, type AgentDefinition, type DemoScript } from '@holdpoint/core';
import { dirname, resolve } from 'node:path';
import type { AgentFiles } from './find-agents';
import { misplacedGuards } from './misplaced-guards';
import { problemWith, reporting, type Place, type Problems } from './problems';
import { lineOf } from './reading/expansion';
import type { FileSource } from './reading/file-source';
import { parseYaml } from './reading/parse-yaml';
import { readText } from './reading/read-text';
import { agentSchema, type AgentFile } from './schema/agent';
import { check } from './schema/check';
import { faultInPrompt } from './schema/references';
import { toToolDefinition } from './schema/tool';
import { undeclaredArguments } from './undeclared-arguments';

const MODULE_ENDINGS = ['', '.ts', '.js', '.mts', '.mjs', '.cts', '.cjs', '/index.ts', '/index.js'];

export interface LoadedAgent {
  definition: AgentDefinition;
  /** The absolute path that its function modules are relative to. */
  folder: string;
  namedAt: Place;
}

/** Undefined if any of the agent's files has an error. */
export function loadAgent(
  found: AgentFiles,
  files: FileSource,
  problems: Problems,
): LoadedAgent | undefined {
  const { errors, warnings } = problems;
  const knownErrors = errors.length;
  const config = readYaml(found.config, files, problems);
  const agent = config && check(agentSchema, config, problems);
  if (!config || !agent) return undefined;
  const at = (...path: string[]): Place => ({ file: config.file, line: lineOf(config.root, path) });
  for (const error of misplacedGuards(config.file, config.root)) errors.push(error);

  const script = found.script === undefined ? undefined : readYaml(found.script, files, problems);
  const demoScript = script && check(demoScriptSchema, script, problems);
  if (agent.executor === 'demo' && found.script === undefined) {
    const message = `the demo backend needs a script. Add ${found.scriptName} beside this file`;
    errors.push({ ...at('executor', 'backend'), message });
  }

  const definition = toDefinition(agent, promptOf(agent, found, files, problems), demoScript);
  const folder = resolve(dirname(config.file));
  for (const tool of definition.tools) {
    for (const { keys, name } of undeclaredArguments(tool)) {
      const message = `tool "${tool.name}" uses {{args.${name}}}, which its parameters do not declare`;
      warnings.push({ ...at('tools', tool.name, ...keys), message });
    }
    if (tool.type !== 'function' || !tool.module || hasModule(files, resolve(folder, tool.module))) continue;
    const message = `the module of tool "${tool.name}" was not found. Runs are suspended until it is there`;
    warnings.push({ ...at('tools', tool.name, 'module'), message });
  }
  return errors.length > knownErrors ? undefined : { definition, folder, namedAt: at('name') };
}

function readYaml(file: string, files: FileSource, problems: Problems) {
  return reporting(problems, file, () => ({ file, root: parseYaml(readText(files, file)) }));
}

function promptOf(agent: AgentFile, found: AgentFiles, files: FileSource, problems: Problems) {
  const inline = agent.prompt ?? agent.instructions;
  const file = found.prompt;
  if (file === undefined) return inline ?? '';
  if (inline !== undefined) {
    problems.warnings.push(problemWith(file, 'is not used, because the agent has its own prompt'));
    return inline;
  }
  const text = reporting(problems, file, () => readText(files, file)) ?? '';
  for (const [index, line] of text.split('\n').entries()) {
    const fault = faultInPrompt(line);
    if (fault) problems.errors.push({ file, line: index + 1, message: `prompt: ${fault}` });
  }
  return text.trim();
}

function hasModule(files: FileSource, path: string): boolean {
  // TypeScript's convention is to import "./tools.js" for tools.ts.
  const candidates = [...MODULE_ENDINGS.map((ending) => path + ending), path.replace(/js$/, 'ts')];
  return candidates.some((candidate) => files.kind(candidate) === 'file');
}

function toDefinition(agent: AgentFile, prompt: string, script?: DemoScript): AgentDefinition {
  const tools = Object.entries(agent.tools ?? {});
  const { executor } = agent;
  const backend = executor === 'demo' ? script && { api: executor, script } : executor;
  return {
    name: agent.name,
    description: agent.description ?? '',
    prompt,
    ...(backend && { backend }),
    ...(script && { demoScript: script }),
    tools: tools.map(([name, tool]) => toToolDefinition(name, tool)),
    rules: tools
      .filter(([, tool]) => tool.approval)
      .map(([name]) => ({ on: 'tool_call', tools: [name], action: 'ask' })),
    skills: [],
    hooks: [],
    history: 'own',
    maxSteps: agent.max_steps,
    maxTools: LIMITS.defaultTools,
  };
}
