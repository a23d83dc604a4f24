import { readOrReport, type Place, type Problems } from './problems';
import {
  findLine,
  type ExpansionAllowance,
  type LocatedValue,
  parseYaml,
} from './reading/parse-yaml';
import { type FileSource, readText } from './reading/file-source';

/** A file's data, or a part of it. */
export interface Source {
  file: string;
  root: LocatedValue;
}

/** What an organization's agent is held to, beyond the format. */
export interface Upload {
  organizationId: string;
  /** Shared by all its files. */
  allowance: ExpansionAllowance;
  /** What in an agent's data would cost too much to compile or to run. */
  validateUpload(agent: Source): Problems['errors'];
}

/** What every step of one load works with. */
export interface LoadContext extends Problems {
  files: FileSource;
  upload?: Upload;
}

export function readYaml(file: string, loading: LoadContext): Source | undefined {
  return readOrReport(loading, file, () => ({
    file,
    root: parseYaml(readText(loading.files, file), loading.upload?.allowance),
  }));
}

export function getPlace({ file, root }: Source, ...path: PropertyKey[]): Place {
  return { file, line: findLine(root, path) };
}

export function getSourcePart({ file, root }: Source, ...path: string[]): Source {
  const part = path.reduce<LocatedValue | undefined>((node, key) => node?.children?.get(key), root);
  return { file, root: part ?? { value: null, line: findLine(root, path) } };
}

/** The keys of a mapping in the file's order, which an object does not keep for numbers. */
export function listKeys({ root }: Source): string[] {
  return [...(root.children?.keys() ?? [])];
}

export function omitKeys(source: Source, keys: string[]): Source {
  const kept = [...(source.root.children ?? [])].filter(([key]) => !keys.includes(key));
  const value = Object.fromEntries(kept.map(([key, child]) => [key, child.value]));
  return { file: source.file, root: { value, line: source.root.line, children: new Map(kept) } };
}
