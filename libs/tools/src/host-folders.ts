import { existsSync, realpathSync } from 'node:fs';
import { dirname } from 'node:path';
import { isJsonObject, type Json, type JsonObject } from '@holdpoint/core';

/** The folders of this host that a run knows only by a placeholder, the same on every worker. */
export class HostFolders {
  /** The longest path first, since one folder may lie inside the other. */
  readonly placeholders: [path: string, placeholder: string][];

  constructor(agentFolder: string) {
    const folders = Object.entries({ $AGENT_DIR: agentFolder, $WORKER_DIR: process.cwd() });
    this.placeholders = folders
      .filter(([, path]) => path && dirname(path) !== path)
      .flatMap(([placeholder, path]) =>
        // A tool may report a path with its links resolved.
        [path, existsSync(path) ? realpathSync(path) : path].map((spelling): [string, string] => [
          spelling,
          placeholder,
        ]),
      )
      .sort(([a], [b]) => b.length - a.length);
  }

  hide(text: string): string {
    return this.placeholders.reduce((rest, [path, placeholder]) => {
      const literal = path.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
      const whole = new RegExp(`(?<![\\w.~-])${literal}(?![\\w-]|\\.\\w)`, 'g');
      return rest.replace(whole, () => placeholder);
    }, text);
  }

  /** Only for a tool that runs on this host: any other would learn the path. */
  restore(args: JsonObject): JsonObject {
    const entries = Object.entries(args).map(([key, value]) => [key, this.restoreIn(value)]);
    return Object.fromEntries(entries) as JsonObject;
  }

  private restoreIn(value: Json): Json {
    if (Array.isArray(value)) return value.map((item) => this.restoreIn(item));
    if (isJsonObject(value)) return this.restore(value);
    if (typeof value !== 'string') return value;
    const found = this.placeholders.find(
      ([, placeholder]) => value === placeholder || value.startsWith(`${placeholder}/`),
    );
    return found ? found[0] + value.slice(found[1].length) : value;
  }
}
