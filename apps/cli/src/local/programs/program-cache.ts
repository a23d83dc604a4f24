import { chmodSync, existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Downloader } from './downloaders';
import {
  listFolder,
  probe,
  type Program,
  runTool,
  type Search,
  type ProgramRequirement,
} from './program';

/** Each download has a folder of its own, marked when whole, so many can run at once or be cut off. */
const COMPLETE = 'complete';

export function findCached(wanted: ProgramRequirement, { machine }: Search): Program | undefined {
  return listFolder(machine.cacheDir)
    .filter((folder) => existsSync(join(folder, COMPLETE)))
    .map((folder) => probeDownload(wanted, folder))
    .find((program) => program !== undefined);
}

export async function downloadToCache(
  wanted: ProgramRequirement,
  downloader: Downloader,
  search: Search,
): Promise<Program> {
  const { cacheDir } = search.machine;
  if (mkdirSync(cacheDir, { recursive: true })) chmodSync(cacheDir, 0o755);
  const folder = mkdtempSync(join(cacheDir, `${wanted.title.toLowerCase()}-`));
  try {
    await downloader.download(wanted, join(folder, 'root'), search);
    await runTool(search, ['chmod', '-R', 'a+rX', folder]);
    const program = probeDownload(wanted, folder);
    if (!program) {
      const user = wanted.account ? 'the user "nobody"' : 'this user';
      throw new Error(`Its version does not fit, or ${user} cannot run it from ${cacheDir}.`);
    }
    writeFileSync(join(folder, COMPLETE), '');
    return program;
  } catch (error) {
    rmSync(folder, { recursive: true, force: true });
    throw error;
  }
}

function probeDownload(wanted: ProgramRequirement, folder: string): Program | undefined {
  const root = join(folder, 'root');
  const libraries = ['lib', 'usr/lib']
    .flatMap((parent) => listFolder(join(root, parent)))
    .filter((path) => path.includes('-linux-gnu'))
    // PulseAudio, which Chromium links to, keeps a library in a folder of its own.
    .flatMap((path) => [path, join(path, 'pulseaudio')].filter(existsSync));
  const folders = [join(root, 'bin'), join(root, 'usr/bin'), ...wanted.usualFolders(root)];
  return probe(wanted, folders, { LD_LIBRARY_PATH: libraries.join(':') });
}
