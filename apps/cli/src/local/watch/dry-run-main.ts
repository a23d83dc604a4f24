import { createHash } from 'node:crypto';
import { diskFiles, type FileSource, formatProblem, loadAgents } from '@holdpoint/definitions';
import { loadCode } from './load-code';
import {
  trackLoadedFiles,
  readStamps,
  readStamp,
  type FileFingerprints,
} from './file-fingerprints';
import type { DryRun } from './watch';

// Loads the agents as they are on disk now, tells its parent what it found, and ends.

async function tryAgents(paths: string[]): Promise<DryRun> {
  const files: FileFingerprints = {};
  const loadedFiles = trackLoadedFiles();
  const { agents, backends, errors } = loadAgents(paths, createStampingSource(files));
  const problems = [...errors.map(formatProblem), ...(await loadCode(agents))];
  const served = [agents.map(({ definition, folder }) => [definition, folder]), backends];
  const digest = createHash('sha256').update(JSON.stringify(served)).digest('hex');
  const imported = readStamps(agents.flatMap(({ codeFiles = [] }) => codeFiles));
  return { problems, digest, files, code: { ...imported, ...loadedFiles() } };
}

function createStampingSource(stamps: FileFingerprints): FileSource {
  const noted = (path: string) => {
    stamps[path] ??= readStamp(path);
    return path;
  };
  return {
    ...diskFiles,
    kind: (path) => diskFiles.kind(path) ?? diskFiles.kind(noted(path)),
    list: (folder) => diskFiles.list(noted(folder)),
    read: (file, maxBytes) => diskFiles.read(noted(file), maxBytes),
  };
}

// A worker survives unhandled errors too, so they must not fail the trial load.
process.on('unhandledRejection', () => undefined);
process.on('disconnect', () => process.exit(1));
void tryAgents(process.argv.slice(2)).then(
  (trial) => process.send?.(trial, () => process.exit(0)),
  (error: unknown) => {
    console.error(error);
    process.exit(1);
  },
);
