import { OutcomeUnknownError, ToolError } from '@holdpoint/core';
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { createRequire } from 'node:module';
import type * as Jiti from 'jiti';
import { UnreadableFileError } from '../problems';

export const AGENT_MODULE = /\.agent\.[cm]?[jt]s$/i;

/** What `import … from 'holdpoint'` gives a user's module, whether or not it is installed there. */
export const HOLDPOINT_EXPORTS = {
  defineAgent: (agent: unknown) => agent,
  ToolError,
  OutcomeUnknownError,
};

const nodeRequire = createRequire(__filename);

export interface Evaluation {
  agent: unknown;
  /** The module and all that it imports, except packages. */
  files: string[];
}

/** Runs a module and its own imports anew, so that an edit to any of them counts. */
export function evaluate(file: string, text: string): Evaluation {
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
export function computeDigest(files: string[]): string {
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
