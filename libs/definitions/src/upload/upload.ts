import { formatBytes, LIMITS, type AgentDefinition, Refusal } from '@holdpoint/core';
import { realpathSync } from 'node:fs';
import { dirname, extname, isAbsolute, relative, sep } from 'node:path';
import { AgentFinder } from '../find-agents';
import { loadAgent } from '../load-agent';
import type { LoadContext } from '../loading';
import {
  type Problems,
  refuse,
  formatProblem,
  toProblem,
  readOrReport,
  type Problem,
} from '../problems';
import { findUnknownBackends } from '../load-agents';
import { UploadLimits, MODULE_REFUSAL } from './upload-limits';
import { CONFIG_FILE, createUploadSource, type AgentUpload } from './uploaded-files';
import { findRedactedValues } from './redact-credentials';
import { AGENT_MODULE } from '../folder/folder-index';
import { diskFiles, readText } from '../reading/file-source';

/** A definition repeats what sub-agents inherit, and has its defaults filled in. */
const LARGEST_DEFINITION = 4 * LIMITS.agentFileBytes;
const LISTED_PROBLEMS = 100;

/**
 * Loads an organization's agent, and touches no disk. There is a definition only if there is no error.
 * Given the server's `backendNames`, it refuses an agent that names another.
 */
export function loadUploadedAgent(
  upload: { source: string; files?: unknown },
  organizationId: string,
  backendNames?: string[],
): Problems & { definition?: AgentDefinition } {
  const files = createUploadSource(upload.source, upload.files ?? {});
  if ('message' in files) return { errors: [files], warnings: [] };

  const others = (upload.files ?? {}) as AgentUpload['files'];
  const errors = findRedactedValues({ source: upload.source, files: others });
  const problems: Problems = { errors, warnings: [] };
  const loading: LoadContext = { ...problems, files, upload: new UploadLimits(organizationId) };
  const finder = new AgentFinder(loading);
  const backends = finder.findBackendsFile('.');
  if (backends) refuse(problems, backends, 'is the server\'s to set. Use "executor"');
  const [found] = finder.findAt('.');
  const agent = found && loadAgent(found, loading);
  if (!agent) return toProblemLists(problems);
  if (backendNames) problems.errors.push(...findUnknownBackends(agent, backendNames));
  if (JSON.stringify(agent.definition).length > LARGEST_DEFINITION) {
    const message = `with what its sub-agents repeat, the agent is larger than ${formatBytes(LARGEST_DEFINITION)}`;
    refuse(problems, CONFIG_FILE, message);
  }
  return {
    ...toProblemLists(problems),
    ...(errors.length === 0 && { definition: agent.definition }),
  };
}

function toProblemLists({ errors, warnings }: Problems): Problems {
  return { errors: errors.slice(0, LISTED_PROBLEMS), warnings: warnings.slice(0, LISTED_PROBLEMS) };
}

/** The one agent at a path, with just the files that loading it reads. Refuses one with an error. */
export function readAgentForUpload(path: string): AgentUpload {
  const opened = new Set<string>();
  const read = (file: string, maxBytes: number) => {
    opened.add(file);
    return diskFiles.read(file, maxBytes);
  };
  const loading: LoadContext = { errors: [], warnings: [], files: { ...diskFiles, read } };
  const [found, ...others] = new AgentFinder(loading).findAt(path);
  if (found && AGENT_MODULE.test(found.config))
    throw toRefusal([toProblem(found.config, MODULE_REFUSAL)]);
  if (found && others.length === 0) loadAgent(found, loading);
  if (loading.errors.length > 0) throw toRefusal(loading.errors);
  if (!found || others.length > 0) {
    throw toRefusal([toProblem(path, "must be one agent's file or folder")]);
  }

  const folder = dirname(found.config);
  opened.delete(found.config);
  const files = [...opened].flatMap((file): [string, string][] => {
    if (!isOpenlyIn(folder, file)) {
      throw toRefusal([
        toProblem(
          file,
          "is a link to a hidden file, or out of the agent's folder. Copy what is to be uploaded",
        ),
      ]);
    }
    // What cannot be read as text is no part of the agent either.
    const text = readOrReport(loading, file, () => readText(diskFiles, file));
    const name = file === found.script ? `demo${extname(file)}` : relative(folder, file);
    return text === undefined ? [] : [[name.replaceAll(sep, '/'), text]];
  });
  return { source: readText(diskFiles, found.config), files: Object.fromEntries(files) };
}

/** A link in a folder from elsewhere could send any of the user's files to the server. */
function isOpenlyIn(folder: string, file: string): boolean {
  const way = relative(realpathSync(folder), realpathSync(file));
  return !isAbsolute(way) && !way.split(sep).some((name) => /^\.|\.env$/i.test(name));
}

function toRefusal(problems: Problem[]): Refusal {
  return new Refusal('INVALID', problems.map(formatProblem).join('\n'));
}
