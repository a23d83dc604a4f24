import { isTypoOf } from '@holdpoint/config';
import { join } from 'node:path';
import { createFileProblem, type Problems } from '../problems';
import { DATA_FILE, type FolderIndex } from './folder-index';

const GUARD_FILES = ['rules', 'approval', 'policies', 'guardrails', 'access'];
const DATA_FILES = ['config', 'backends', 'demo'];

/** The ".txt" that Notepad adds, a typo of "yaml", or a trailing space. */
const NEARLY_DATA_FILE = /\.((ya?ml|json)(\.txt|\s+)|yam|ymal|yalm|yaaml)$/i;

/** In an agent's folder, a file that nothing reads may still have been meant to count. */
export function checkUnreadFiles(folder: string, index: FolderIndex, problems: Problems): void {
  for (const name of index.listNames(folder).filter(isMeantAsData)) {
    const stem = name.replace(NEARLY_DATA_FILE, '').replace(DATA_FILE, '').toLowerCase();
    const meant = DATA_FILES.find((known) => known !== stem && isTypoOf(known, stem));
    if (GUARD_FILES.some((known) => isTypoOf(known, stem))) {
      const message =
        'is not read, so it guards nothing. Move its keys into config.yaml, or rename it';
      problems.errors.push(createFileProblem(join(folder, name), message));
    } else if (meant) {
      problems.warnings.push(
        createFileProblem(join(folder, name), `is ignored. Did you mean ${meant}.yaml?`),
      );
    }
  }
  checkEndings(index.listPathsBelow(folder), problems);
}

export function checkEndings(paths: string[], { warnings }: Problems): void {
  for (const path of paths.filter((path) => NEARLY_DATA_FILE.test(path))) {
    warnings.push(
      createFileProblem(path, 'is ignored, because its name does not end in .yaml, .yml or .json'),
    );
  }
}

/** A folder is an agent only by its config file, so a typo in that name would hide the agent. */
export function checkConfigName(folder: string, index: FolderIndex, { warnings }: Problems): void {
  for (const name of index.listNames(folder)) {
    if (!isMeantAsData(name) || !isTypoOf('config', name.replace(/\..*/s, ''))) continue;
    warnings.push(createFileProblem(join(folder, name), 'is ignored. Did you mean config.yaml?'));
  }
}

function isMeantAsData(name: string): boolean {
  return DATA_FILE.test(name) || NEARLY_DATA_FILE.test(name);
}
