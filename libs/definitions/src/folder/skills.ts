import { formatBytes, LIMITS, type Skill } from '@holdpoint/core';
import { basename, relative, sep } from 'node:path';
import { z } from 'zod';
import type { LoadContext } from '../loading';
import { check } from '../schema/check';
import { readOrReport, UnreadableFileError, refuse, warn } from '../problems';
import { parseYaml } from '../reading/parse-yaml';
import { readText } from '../reading/file-source';
import { filledText } from '../schema/primitives';
import type { FolderIndex } from './folder-index';

const FRONT_MATTER = /^(\n*---[ \t]*\n(?:.*?\n)??)---[ \t]*(?:\n|$)/s;
const NOT_CONTENT = /^(node_modules|__pycache__|thumbs\.db|desktop\.ini)$|\.env$/i;
const DEEPEST_FOLDER = 8;

/** Other programs keep keys of their own here, such as `license`. */
const frontMatterSchema = z.looseObject({
  name: filledText
    .normalize()
    .regex(
      /^[\p{L}\p{N}][\p{L}\p{N}_. -]{0,63}$/u,
      'must be up to 64 letters, digits, spaces, "_", "." or "-"',
    )
    .optional(),
  description: filledText.max(1024, 'must be at most 1,024 characters'),
});

export function loadSkills(folders: string[], index: FolderIndex, loading: LoadContext): Skill[] {
  const skills = new Map<string, Skill>();
  for (const folder of folders) {
    const file = index.findOnly(folder, ['skill.md']);
    if (file === undefined) {
      warn(loading, folder, 'is ignored, because it has no SKILL.md');
      continue;
    }
    const head = readOrReport(loading, file, () => readSkillFile(file, loading));
    if (!head) continue;
    const { name = basename(folder).normalize(), description, body } = head;
    if (skills.has(name)) refuse(loading, file, `another skill is named "${name}" too`);
    const others = listFilesBelow(folder, index, loading).filter((path) => path !== file);
    const files =
      readOrReport(loading, folder, () => readAttachments(folder, others, loading)) ?? {};
    skills.set(name, { name, description, body, files });
  }
  return [...skills.values()];
}

function readSkillFile(file: string, loading: LoadContext) {
  const text = readText(loading.files, file);
  const [whole, yaml] = FRONT_MATTER.exec(text) ?? [];
  if (whole === undefined || yaml === undefined) {
    throw new UnreadableFileError('must start with a "description" between two lines of "---"');
  }
  const root = parseYaml(yaml, loading.upload?.allowance);
  const keys = check(frontMatterSchema, { file, root }, loading);
  return keys && { ...keys, body: text.slice(whole.length).trim() };
}

function listFilesBelow(
  folder: string,
  index: FolderIndex,
  loading: LoadContext,
  depth = 0,
): string[] {
  if (depth > DEEPEST_FOLDER) {
    refuse(loading, folder, `is more than ${DEEPEST_FOLDER} folders deep in its skill`);
    return [];
  }
  return index
    .listPathsBelow(folder)
    .filter((path) => !NOT_CONTENT.test(basename(path)))
    .flatMap((path) =>
      loading.files.kind(path) === 'folder'
        ? listFilesBelow(path, index, loading, depth + 1)
        : [path],
    );
}

function readAttachments(folder: string, paths: string[], loading: LoadContext): Skill['files'] {
  const texts: [string, string][] = [];
  let bytes = 0;
  for (const path of paths) {
    // A skill may carry images and archives, which the model could not read.
    const text = readOrReport({ errors: loading.warnings, warnings: [] }, path, () =>
      readAttachment(path, loading),
    );
    if (text === undefined) continue;
    bytes += Buffer.byteLength(text);
    if (bytes > LIMITS.agentFileBytes) {
      throw new UnreadableFileError(
        `has more text than the limit of ${formatBytes(LIMITS.agentFileBytes)}`,
      );
    }
    texts.push([relative(folder, path).replaceAll(sep, '/').normalize(), text]);
  }
  return Object.fromEntries(texts);
}

function readAttachment(path: string, { files }: LoadContext): string {
  try {
    return readText(files, path);
  } catch (error) {
    if (!(error instanceof UnreadableFileError)) throw error;
    throw new UnreadableFileError(`is left out of its skill: it ${error.message}`, error.line);
  }
}
