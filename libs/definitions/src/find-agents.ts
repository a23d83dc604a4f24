import { basename, dirname, join } from 'node:path';
import { AGENT_MODULE, DATA_FILE, FolderIndex } from './folder/folder-index';
import {
  readAgentFolder,
  type AgentFiles,
  checkConfigName,
  checkEndings,
} from './folder/agent-folder';
import type { LoadContext } from './loading';
import { refuse, warn } from './problems';
import { MODULE_REFUSAL } from './upload/upload-limits';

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
    if (kind === undefined) {
      refuse(this.loading, path, 'no such file or folder');
      return [];
    }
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
      const message =
        'holds no agent: no YAML, JSON or *.agent.ts file, and no folder with config.yaml';
      warn(this.loading, path, message);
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
      if (backends)
        warn(this.loading, backends, 'is ignored: it belongs at the top of the agents path');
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
      const message = 'is named like a demo script, but no agent beside it has a matching name';
      warn(this.loading, file, message);
    }
    return [];
  }

  private findInAgentFolder(folder: string): AgentFiles[] {
    for (const name of this.index.listNames(folder).filter((name) => AGENT_MODULE.test(name))) {
      refuse(this.loading, join(folder, name), this.loading.upload ? MODULE_REFUSAL : RIVAL);
    }
    const found = readAgentFolder(folder, this.index, this.loading);
    return found ? [found] : [];
  }

  private isAgentFolder(folder: string): boolean {
    return this.index.listNames(folder).some((name) => CONFIG.test(name));
  }
}
