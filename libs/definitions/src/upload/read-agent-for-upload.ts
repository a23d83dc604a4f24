import { Refusal } from '@holdpoint/core';
import { realpathSync } from 'node:fs';
import { dirname, extname, isAbsolute, relative, sep } from 'node:path';
import { AGENT_MODULE } from '../code/evaluate';
import { AgentFinder } from '../find-agents';
import { loadAgent } from '../load-agent';
import type { LoadContext } from '../loading';
import { formatProblem, createFileProblem, readOrReport, type Problem } from '../problems';
import { diskFiles, readText } from '../reading/file-source';
import { MODULE_REFUSAL } from './refusals';
import type { AgentUpload } from './uploaded-files';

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
    throw toRefusal([createFileProblem(found.config, MODULE_REFUSAL)]);
  if (found && others.length === 0) loadAgent(found, loading);
  if (loading.errors.length > 0) throw toRefusal(loading.errors);
  if (!found || others.length > 0) {
    throw toRefusal([createFileProblem(path, "must be one agent's file or folder")]);
  }

  const folder = dirname(found.config);
  opened.delete(found.config);
  const files = [...opened].flatMap((file): [string, string][] => {
    if (!isOpenlyIn(folder, file)) {
      throw toRefusal([
        createFileProblem(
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
