import { dirname, join } from 'node:path';
import { parseTemplate } from '@holdpoint/core';
import { getPlace, type LoadContext, type Source } from './loading';
import { createFileProblem, readOrReport } from './problems';
import { readText } from './reading/file-source';
import type { AgentKeys } from './schema/agent';
import { findPromptFault } from './schema/references';

const FILE_NAME = /^\S+\.(md|txt)$/i;
const CLIMBING_OR_HIDDEN = /^\/|(^|\/)\.[^/]/;
/** Each can stand for a run's whole context. */
const MOST_REFERENCES = 256;

export function loadPrompt(
  agent: AgentKeys,
  source: Source,
  standby: string | undefined,
  loading: LoadContext,
): string {
  const prompt = findPrompt(agent, source, standby, loading);
  if (parseTemplate(prompt).filter(({ kind }) => kind === 'value').length > MOST_REFERENCES) {
    const message = `prompt: can have at most ${MOST_REFERENCES} {{…}} references`;
    loading.errors.push({ ...getPlace(source, 'prompt'), message });
  }
  return prompt;
}

/** The agent's own text, or the file that it names, or else its folder's `AGENTS.md`. */
function findPrompt(
  agent: AgentKeys,
  source: Source,
  standby: string | undefined,
  loading: LoadContext,
): string {
  const key = agent.instructions === undefined ? 'prompt' : 'instructions';
  const refuse = (message: string) => {
    loading.errors.push({ ...getPlace(source, key), message: `${key}: ${message}` });
    return '';
  };
  if (key === 'instructions' && agent.prompt !== undefined) {
    return refuse('is another name for "prompt". Keep one of them');
  }
  const text = agent[key];
  if (text === undefined) return standby === undefined ? '' : readPrompt(standby, loading);

  const path = text.replaceAll('\\', '/');
  const file = FILE_NAME.test(path) ? join(dirname(source.file), path) : undefined;
  if (standby !== undefined && standby.toLowerCase() !== file?.toLowerCase()) {
    loading.warnings.push(
      createFileProblem(standby, 'is not used, because the agent has its own prompt'),
    );
  }
  if (file === undefined) return text;
  const isThere = !CLIMBING_OR_HIDDEN.test(path) && loading.files.kind(file) === 'file';
  return isThere
    ? readPrompt(file, loading)
    : refuse("names a file that is not in the agent's folder");
}

function readPrompt(file: string, loading: LoadContext): string {
  const text = readOrReport(loading, file, () => readText(loading.files, file)) ?? '';
  for (const [index, line] of text.split('\n').entries()) {
    const fault = findPromptFault(line);
    if (fault) loading.errors.push({ file, line: index + 1, message: `prompt: ${fault}` });
  }
  return text.trim();
}
