import { basename, join } from 'node:path';
import { isTypoOf } from '@holdpoint/config';
import type { LoadContext } from '../loading';
import { refuse, warn, type Problems } from '../problems';
import { DATA_FILE, type FolderIndex } from './folder-index';

/** The files that make up one agent. */
export interface AgentFiles {
  config: string;
  script?: string;
  /** What its demo script is to be called. */
  scriptName: string;
  /** Absent for an agent that is one file. */
  contents?: FolderContents;
}

interface FolderContents {
  prompt?: string;
  skillFolders: string[];
  mcpFiles: string[];
  subAgentFolders: string[];
}

/** Undefined if the folder has no config file. */
export function readAgentFolder(
  folder: string,
  index: FolderIndex,
  loading: LoadContext,
): AgentFiles | undefined {
  const config = index.findDataFile(folder, 'config');
  if (config === undefined) return undefined;
  const below = (...names: string[]) => index.listPathsBelow(folder, ...names);
  const isFolder = (path: string) => loading.files.kind(path) === 'folder';
  checkUnreadFiles(folder, index, loading);
  checkEndings(below('tools', 'mcp'), loading);
  for (const code of below('tools', 'python').filter((path) => path.endsWith('.py'))) {
    warn(loading, code, 'is ignored: Holdpoint does not run Python tools');
  }
  for (const stray of [...below('skills'), ...below('agents')]) {
    if (isFolder(stray) || !(DATA_FILE.test(stray) || isSkillText(stray))) continue;
    warn(loading, stray, 'is ignored: each skill and sub-agent needs a folder of its own');
  }
  for (const stray of below('tools').filter((path) => DATA_FILE.test(path))) {
    const advice = 'Put a tool under "tools" in config.yaml, or an MCP server in tools/mcp';
    warn(loading, stray, `is ignored. ${advice}`);
  }
  for (const stray of below('agent').filter(isFolder)) {
    if (index.findDataFile(stray, 'config') === undefined) continue;
    warn(loading, stray, 'is ignored: sub-agents go in "agents", not in "agent"');
  }
  return {
    config,
    script: index.findDataFile(folder, 'demo'),
    scriptName: 'demo.yaml',
    contents: {
      prompt: index.findOnly(folder, ['agents.md']),
      skillFolders: below('skills').filter(isFolder),
      mcpFiles: below('tools', 'mcp').filter((path) => DATA_FILE.test(path)),
      subAgentFolders: below('agents').filter(isFolder),
    },
  };
}

function isSkillText(path: string): boolean {
  return /^(?!readme\.).*\.md$/i.test(basename(path));
}

const GUARD_FILES = ['rules', 'approval', 'policies', 'guardrails', 'access'];
const DATA_FILES = ['config', 'backends', 'demo'];

/** The ".txt" that Notepad adds, a typo of "yaml", or a trailing space. */
const NEARLY_DATA_FILE = /\.((ya?ml|json)(\.txt|\s+)|yam|ymal|yalm|yaaml)$/i;

/** In an agent's folder, a file that nothing reads may still have been meant to count. */
function checkUnreadFiles(folder: string, index: FolderIndex, problems: Problems): void {
  for (const name of index.listNames(folder).filter(isMeantAsData)) {
    const stem = name.replace(NEARLY_DATA_FILE, '').replace(DATA_FILE, '').toLowerCase();
    const meant = DATA_FILES.find((known) => known !== stem && isTypoOf(known, stem));
    if (GUARD_FILES.some((known) => isTypoOf(known, stem))) {
      const message =
        'is not read, so it guards nothing. Move its keys into config.yaml, or rename it';
      refuse(problems, join(folder, name), message);
    } else if (meant) {
      warn(problems, join(folder, name), `is ignored. Did you mean ${meant}.yaml?`);
    }
  }
  checkEndings(index.listPathsBelow(folder), problems);
}

export function checkEndings(paths: string[], problems: Problems): void {
  for (const path of paths.filter((path) => NEARLY_DATA_FILE.test(path))) {
    warn(problems, path, 'is ignored, because its name does not end in .yaml, .yml or .json');
  }
}

/** A folder is an agent only by its config file, so a typo in that name would hide the agent. */
export function checkConfigName(folder: string, index: FolderIndex, problems: Problems): void {
  for (const name of index.listNames(folder)) {
    if (!isMeantAsData(name) || !isTypoOf('config', name.replace(/\..*/s, ''))) continue;
    warn(problems, join(folder, name), 'is ignored. Did you mean config.yaml?');
  }
}

function isMeantAsData(name: string): boolean {
  return DATA_FILE.test(name) || NEARLY_DATA_FILE.test(name);
}
