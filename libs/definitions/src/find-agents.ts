import { basename, dirname, join } from 'node:path';
import { problemWith, reporting, type Problems } from './problems';
import type { FileSource } from './reading/file-source';
import { NOT_YET } from './schema/vocabulary';

const DATA_FILE = /\.(ya?ml|json)$/i;
const CONFIG = /^config\.(ya?ml|json)$/i;
const SCRIPT = /(^|\.)demo\.(ya?ml|json)$/i;
const PROJECT_FILE = /^(package(-lock)?\.json|[jt]sconfig(\..+)?\.json|pnpm-.+\.yaml)$/i;
const LATER_FILE = /^backends\.ya?ml$|\.agent\.[cm]?[jt]s$/i;
const LATER_FOLDERS = ['skills', 'agents', 'tools/mcp'];

/** The files that make up one agent. */
export interface AgentFiles {
  config: string;
  prompt?: string;
  script?: string;
  /** What its demo script is to be called. */
  scriptName: string;
}

/** Finds the agents at a path: a file, an agent's folder, or a folder of those. */
export class AgentFinder {
  private readonly listings = new Map<string, string[]>();

  constructor(
    private readonly files: FileSource,
    private readonly problems: Problems,
  ) {}

  at(path: string): AgentFiles[] {
    const kind = this.files.kind(path);
    if (kind === undefined) return this.refuse(path, 'no such file or folder');
    if (kind === 'file') {
      return CONFIG.test(basename(path)) ? this.inAgentFolder(dirname(path)) : this.inFile(path);
    }
    const knownErrors = this.problems.errors.length;
    const found = this.isAgentFolder(path) ? this.inAgentFolder(path) : this.inCollection(path);
    if (found.length === 0 && this.problems.errors.length === knownErrors) {
      const message = 'holds no agent: no YAML or JSON file, and no folder with config.yaml';
      this.problems.warnings.push(problemWith(path, message));
    }
    return found;
  }

  private inCollection(folder: string): AgentFiles[] {
    return this.namesIn(folder).flatMap((name) => {
      const path = join(folder, name);
      if (this.files.kind(path) === 'folder') {
        return this.isAgentFolder(path) ? this.inAgentFolder(path) : [];
      }
      const isCandidate = DATA_FILE.test(name) || LATER_FILE.test(name);
      return isCandidate && !PROJECT_FILE.test(name) ? this.inFile(path) : [];
    });
  }

  private inFile(file: string): AgentFiles[] {
    const name = basename(file);
    if (LATER_FILE.test(name)) return this.refuse(file, `this kind of file ${NOT_YET}`);
    if (SCRIPT.test(name)) return this.skipScript(file);
    const stem = name.replace(DATA_FILE, '');
    const script = this.dataFile(dirname(file), `${stem}.demo`);
    return [{ config: file, script, scriptName: `${stem}.demo.yaml` }];
  }

  /** A script is loaded with its agent. One without any is most likely misnamed. */
  private skipScript(file: string): [] {
    const stem = basename(file).replace(SCRIPT, '');
    if (this.dataFile(dirname(file), stem || 'config') === undefined) {
      const message = 'is named like a demo script, but no agent beside it has a matching name';
      this.problems.warnings.push(problemWith(file, message));
    }
    return [];
  }

  private inAgentFolder(folder: string): AgentFiles[] {
    const later = [
      ...LATER_FOLDERS.filter((name) => this.files.kind(join(folder, name)) === 'folder'),
      ...this.namesIn(folder).filter((name) => LATER_FILE.test(name)),
    ];
    for (const name of later) this.refuse(join(folder, name), `"${name}" ${NOT_YET}`);
    const config = this.dataFile(folder, 'config');
    if (config === undefined) return [];
    const prompt = this.onlyFile(folder, ['agents.md']);
    return [{ config, prompt, script: this.dataFile(folder, 'demo'), scriptName: 'demo.yaml' }];
  }

  private isAgentFolder(folder: string): boolean {
    return this.namesIn(folder).some((name) => CONFIG.test(name));
  }

  private dataFile(folder: string, stem: string): string | undefined {
    const names = ['yaml', 'yml', 'json'].map((extension) => `${stem.toLowerCase()}.${extension}`);
    return this.onlyFile(folder, names);
  }

  /** Ignores letter case, so that a folder loads alike on every file system. */
  private onlyFile(folder: string, wanted: string[]): string | undefined {
    const [name, rival] = this.namesIn(folder).filter((name) =>
      wanted.includes(name.toLowerCase()),
    );
    if (name === undefined) return undefined;
    if (rival) this.refuse(join(folder, rival), `competes with ${name}. Keep one of them`);
    return join(folder, name);
  }

  private namesIn(folder: string): string[] {
    const names =
      this.listings.get(folder) ??
      (reporting(this.problems, folder, () => this.files.list(folder)) ?? [])
        .filter((name) => !name.startsWith('.'))
        .sort();
    this.listings.set(folder, names);
    return names;
  }

  private refuse(path: string, message: string): [] {
    this.problems.errors.push(problemWith(path, message));
    return [];
  }
}
