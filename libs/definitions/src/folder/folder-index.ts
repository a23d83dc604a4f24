import { join } from 'node:path';
import type { LoadContext } from '../loading';
import { readOrReport, refuse } from '../problems';

export const AGENT_MODULE = /\.agent\.[cm]?[jt]s$/i;
export const DATA_FILE = /\.(ya?ml|json)$/i;

/** Looks into folders without regard to letter case, so that they load alike on every file system. */
export class FolderIndex {
  private readonly listings = new Map<string, string[]>();

  constructor(private readonly loading: LoadContext) {}

  /** Sorted, and without the hidden ones. */
  listNames(folder: string): string[] {
    const names =
      this.listings.get(folder) ??
      (readOrReport(this.loading, folder, () => this.loading.files.list(folder)) ?? [])
        .filter((name) => !name.startsWith('.'))
        .sort();
    this.listings.set(folder, names);
    return names;
  }

  /** The paths in a folder below `folder`. None if there is no such folder. */
  listPathsBelow(folder: string, ...[name, ...deeper]: string[]): string[] {
    if (this.loading.files.kind(folder) !== 'folder') return [];
    if (name === undefined) return this.listNames(folder).map((entry) => join(folder, entry));
    const inner = this.findOnly(folder, [name]);
    return inner === undefined ? [] : this.listPathsBelow(inner, ...deeper);
  }

  findDataFile(folder: string, stem: string): string | undefined {
    const names = ['yaml', 'yml', 'json'].map((extension) => `${stem.toLowerCase()}.${extension}`);
    return this.findOnly(folder, names);
  }

  findOnly(folder: string, wanted: string[]): string | undefined {
    const [name, rival] = this.listNames(folder).filter((name) =>
      wanted.includes(name.toLowerCase()),
    );
    if (name === undefined) return undefined;
    if (rival) {
      refuse(this.loading, join(folder, rival), `competes with ${name}. Keep one of them`);
    }
    return join(folder, name);
  }
}
