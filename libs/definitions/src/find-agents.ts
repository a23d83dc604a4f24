import { basename, dirname, join } from 'node:path';
import { AGENT_MODULE } from './code/evaluate';
import { readAgentFolder, type AgentFiles } from './folder/agent-folder';
import { DATA_FILE, FolderIndex } from './folder/folder-index';
import { checkConfigName, checkEndings } from './folder/misnamed-files';
import type { LoadContext } from './loading';
import { createFileProblem } from './problems';
import { MODULE_REFUSAL } from './upload/refusals';

const CONFIG = /^config\.(ya?ml|json)$/i;
const BACKENDS = /^backends\.(ya?ml|json)$/i;
const SCRIPT = /(^|\.)demo\.(ya?ml|json)$/i;
const PROJECT_FILE = /^(package(-lock)?\.json|[jt]sconfig(\..+)?\.json|pnpm-.+\.yaml)$/i;
const RIVAL = 'is an agent of its own. Move it out of this folder, which has a config file';

/** Finds the agents at a path: a file, an agent's folder, or a folder of those. */
export class AgentFinder {
  private readonly index: FolderIndex;

  constructor(private readonly loading: LoadContext) {
    this.index = new FolderIndex(loading);
  }

  findAt(path: string): AgentFiles[] {
    const { files, errors } = this.loading;
    const kind = files.kind(path);
    if (kind === undefined) return this.refuse(path, 'no such file or folder');
    if (kind === 'file') {
      return CONFIG.test(basename(path))
        ? this.findInAgentFolder(dirname(path))
        : this.findInFile(path);
    }
    const knownErrors = errors.length;
    const found = this.isAgentFolder(path)
      ? this.findInAgentFolder(path)
      : this.findInCollection(path);
    if (found.length === 0 && errors.length === knownErrors) {
      this.warn(
        path,
        'holds no agent: no YAML, JSON or *.agent.ts file, and no folder with config.yaml',
      );
    }
    return found;
  }

  /** The `backends.yaml` in a folder, or beside a file. */
  findBackendsFile(path: string): string | undefined {
    const kind = this.loading.files.kind(path);
    return kind && this.index.findDataFile(kind === 'file' ? dirname(path) : path, 'backends');
  }

  private findInCollection(folder: string): AgentFiles[] {
    checkEndings(this.index.listPathsBelow(folder), this.loading);
    return this.index.listNames(folder).flatMap((name) => {
      const path = join(folder, name);
      if (this.loading.files.kind(path) !== 'folder') {
        const isCandidate = DATA_FILE.test(name) || AGENT_MODULE.test(name);
        return isCandidate && !PROJECT_FILE.test(name) ? this.findInFile(path) : [];
      }
      if (!this.isAgentFolder(path)) {
        checkConfigName(path, this.index, this.loading);
        return [];
      }
      const backends = this.findBackendsFile(path);
      if (backends) this.warn(backends, 'is ignored: it belongs at the top of the agents path');
      return this.findInAgentFolder(path);
    });
  }

  private findInFile(file: string): AgentFiles[] {
    const name = basename(file);
    if (BACKENDS.test(name)) return [];
    if (SCRIPT.test(name)) return this.skipScript(file);
    const stem = name.replace(AGENT_MODULE, '').replace(DATA_FILE, '');
    const script = this.index.findDataFile(dirname(file), `${stem}.demo`);
    return [{ config: file, script, scriptName: `${stem}.demo.yaml` }];
  }

  /** A script is loaded with its agent. One without any is most likely misnamed. */
  private skipScript(file: string): [] {
    const stem = basename(file).replace(SCRIPT, '');
    const isOfModule = this.index
      .listNames(dirname(file))
      .some((name) => name.replace(AGENT_MODULE, '/') === `${stem}/`);
    if (!isOfModule && this.index.findDataFile(dirname(file), stem || 'config') === undefined) {
      this.warn(file, 'is named like a demo script, but no agent beside it has a matching name');
    }
    return [];
  }

  private findInAgentFolder(folder: string): AgentFiles[] {
    for (const name of this.index.listNames(folder).filter((name) => AGENT_MODULE.test(name))) {
      this.refuse(join(folder, name), this.loading.upload ? MODULE_REFUSAL : RIVAL);
    }
    const found = readAgentFolder(folder, this.index, this.loading);
    return found ? [found] : [];
  }

  private isAgentFolder(folder: string): boolean {
    return this.index.listNames(folder).some((name) => CONFIG.test(name));
  }

  private refuse(path: string, message: string): [] {
    this.loading.errors.push(createFileProblem(path, message));
    return [];
  }

  private warn(path: string, message: string): void {
    this.loading.warnings.push(createFileProblem(path, message));
  }
}
