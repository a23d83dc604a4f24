import type { CodeReference, Rule } from '@holdpoint/core';
import { basename, resolve } from 'node:path';
import type { LoadContext, Source } from '../loading';
import { formatProblem, createFileProblem, readOrReport, type Problems } from '../problems';
import { diskFiles, readText } from '../reading/file-source';
import { MODULE_REFUSAL } from '../upload/refusals';
import type { AgentCode } from './code-tool';
import { computeDigest, evaluate } from './evaluate';
import { AgentSplitter } from './split-agent';

export interface AgentModule {
  config: Source;
  /** By the keys that lead to each agent, joined with dots. */
  code: Map<string, AgentCode>;
  /** The files that its code comes from. */
  files: string[];
  digest: string;
}

/** A definition is plain data, so the code that it was loaded with is kept beside it. */
const loadedWith = new WeakMap<CodeReference, AgentCode>();
const lastRead = new Map<string, AgentModule>();

/** Runs the file. Undefined if that, or what it exports, has an error. */
export function readAgentModule(file: string, loading: LoadContext): AgentModule | undefined {
  if (loading.upload) {
    loading.errors.push(createFileProblem(file, MODULE_REFUSAL));
    return undefined;
  }
  return readOrReport(loading, file, () => {
    const text = readText(loading.files, file);
    const { agent, files } = evaluate(file, text);
    const module = toAgentModule(agent, { file, text, files }, loading);
    if (module) lastRead.set(resolve(file), module);
    return module;
  });
}

export function toAgentModule(
  agent: unknown,
  { file, text = '', files = [] }: { file: string; text?: string; files?: string[] },
  problems: Problems,
): AgentModule | undefined {
  const knownErrors = problems.errors.length;
  const splitter = new AgentSplitter(file, text, problems);
  const config = splitter.split(agent);
  if (problems.errors.length > knownErrors) return undefined;
  return { config, code: splitter.code, files, digest: computeDigest(files) };
}

export function toCodeReference({ config, code, digest }: AgentModule, at: string): CodeReference {
  const reference = { module: basename(config.file), digest, at };
  const own = code.get(at);
  if (own) loadedWith.set(reference, own);
  return reference;
}

export function buildApprovalRules(code: AgentCode | undefined): Rule[] {
  return [...(code?.tools ?? [])].flatMap(([name, { needsApproval }]): Rule[] => {
    if (!needsApproval) return [];
    const rule = { name: `needsApproval of ${name}`, tools: [name] };
    return [
      { ...rule, on: 'tool_call', action: 'ask', ...(needsApproval !== true && { inCode: true }) },
    ];
  });
}

/** A version that this process did not load gets the file's present code. Throws if there is none. */
export function resolveAgentCode(reference: CodeReference, folder: string): AgentCode {
  const code =
    loadedWith.get(reference) ??
    loadCurrentModule(resolve(folder, reference.module), reference.digest).code.get(reference.at);
  if (code) return code;
  throw new Error(`${reference.module} no longer has this agent.`);
}

function loadCurrentModule(file: string, digest: string): AgentModule {
  const last = lastRead.get(file);
  if (last && (last.digest === digest || last.digest === computeDigest(last.files))) return last;
  const loading: LoadContext = { errors: [], warnings: [], files: diskFiles };
  const module = readAgentModule(file, loading);
  if (module) return module;
  throw new Error(loading.errors.map(formatProblem).join('\n'));
}
