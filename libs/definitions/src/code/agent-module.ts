import { type CodeReference, type Rule, OutcomeUnknownError, ToolError } from '@holdpoint/core';
import { basename, resolve } from 'node:path';
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { createRequire } from 'node:module';
import type * as Jiti from 'jiti';
import type { LoadContext, Source } from '../loading';
import {
  formatProblem,
  readOrReport,
  type Problems,
  refuse,
  UnreadableFileError,
} from '../problems';
import { diskFiles, readText } from '../reading/file-source';
import { MODULE_REFUSAL } from '../upload/upload-limits';
import { type AgentCode, AgentSplitter } from './split-agent';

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
    refuse(loading, file, MODULE_REFUSAL);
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

/** What `import … from 'holdpoint'` gives a user's module, whether or not it is installed there. */
export const HOLDPOINT_EXPORTS = {
  defineAgent: (agent: unknown) => agent,
  ToolError,
  OutcomeUnknownError,
};

const nodeRequire = createRequire(__filename);

interface Evaluation {
  agent: unknown;
  /** The module and all that it imports, except packages. */
  files: string[];
}

/** Runs a module and its own imports anew, so that an edit to any of them counts. */
function evaluate(file: string, text: string): Evaluation {
  const filename = realpathSync(file);
  // Loaded late, since most agents are YAML.
  const { createJiti } = nodeRequire('jiti') as typeof Jiti;
  const jiti = createJiti(filename, {
    // No disk cache: it may be in a temporary folder that other users can write to.
    fsCache: false,
    moduleCache: false,
    interopDefault: true,
    tsconfigPaths: true,
    virtualModules: { holdpoint: HOLDPOINT_EXPORTS },
  });
  const compiled = {};
  const known = new Set(Object.keys(nodeRequire.cache));
  // JSON and CommonJS are left to Node, which would keep them.
  const required = () => Object.keys(nodeRequire.cache).filter((at) => !known.has(at) && isOwn(at));
  try {
    const exports = jiti.evalModule(text, { filename, cache: compiled, forceTranspile: true });
    const files = new Set([filename, ...Object.keys(compiled).filter(isOwn), ...required()]);
    return { agent: getDefaultExport(exports), files: [...files] };
  } catch (error) {
    throw toUnreadableFileError(error, filename);
  } finally {
    for (const path of required()) Reflect.deleteProperty(nodeRequire.cache, path);
  }
}

/** The same on every host: paths and line ends do not count. */
function computeDigest(files: string[]): string {
  const texts = files.map((file) => (existsSync(file) ? readFileSync(file, 'utf8') : ''));
  const whole = JSON.stringify(texts.map((text) => text.replaceAll('\r\n', '\n')));
  return createHash('sha256').update(whole).digest('hex').slice(0, 32);
}

function isOwn(path: string): boolean {
  return !/[/\\]node_modules[/\\]|\.node$/.test(path);
}

function getDefaultExport(exports: unknown): unknown {
  const named = { ...(exports as Record<string, unknown>) };
  const isCommonJs = !(Object(exports) as { __esModule?: boolean }).__esModule;
  return isCommonJs && !('default' in named) ? named : named.default;
}

function toUnreadableFileError(error: unknown, filename: string): UnreadableFileError {
  const { message = String(error) } = Object(error) as Partial<Error>;
  // A syntax error names its line. A stack has only the lines of the compiled code.
  const line = /^:(\d+)/.exec(message.split(filename)[1] ?? '')?.[1];
  const reason = message.startsWith('await is only valid')
    ? 'it uses "await" outside a function, or imports a module that does'
    : message.replace(/\nRequire stack:.*/s, '').replace(/\s*\n\s*/g, ' ');
  return new UnreadableFileError(`could not be loaded: ${reason}`, Number(line ?? 1));
}
