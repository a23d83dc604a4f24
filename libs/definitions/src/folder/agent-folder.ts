import { basename } from 'node:path';
import type { LoadContext } from '../loading';
import { createFileProblem } from '../problems';
import { DATA_FILE, type FolderIndex } from './folder-index';
import { checkEndings, checkUnreadFiles } from './misnamed-files';

/** The files that make up one agent. */
export interface AgentFiles {
  config: string;
  script?: string;
  /** What its demo script is to be called. */
  scriptName: string;
  /** Absent for an agent that is one file. */
  contents?: FolderContents;
}

export interface FolderContents {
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
  const { files, warnings } = loading;
  const below = (...names: string[]) => index.listPathsBelow(folder, ...names);
  const isFolder = (path: string) => files.kind(path) === 'folder';
  checkUnreadFiles(folder, index, loading);
  checkEndings(below('tools', 'mcp'), loading);
  for (const code of below('tools', 'python').filter((path) => path.endsWith('.py'))) {
    warnings.push(createFileProblem(code, 'is ignored: Holdpoint does not run Python tools'));
  }
  for (const stray of [...below('skills'), ...below('agents')]) {
    if (isFolder(stray) || !(DATA_FILE.test(stray) || isSkillText(stray))) continue;
    warnings.push(
      createFileProblem(stray, 'is ignored: each skill and sub-agent needs a folder of its own'),
    );
  }
  for (const stray of below('tools').filter((path) => DATA_FILE.test(path))) {
    const advice = 'Put a tool under "tools" in config.yaml, or an MCP server in tools/mcp';
    warnings.push(createFileProblem(stray, `is ignored. ${advice}`));
  }
  for (const stray of below('agent').filter(isFolder)) {
    if (index.findDataFile(stray, 'config') === undefined) continue;
    warnings.push(
      createFileProblem(stray, 'is ignored: sub-agents go in "agents", not in "agent"'),
    );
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
