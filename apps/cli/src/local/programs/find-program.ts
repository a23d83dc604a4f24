import { downloaders } from './downloaders';
import {
  hasTool,
  probe,
  type Program,
  runTool,
  type Search,
  type ProgramRequirement,
} from './program';
import { downloadToCache, findCached } from './program-cache';

/** Takes the first that works: an installed program, an earlier download, a new download. */
export async function findProgram(wanted: ProgramRequirement, search: Search): Promise<Program> {
  const program =
    (await findInstalled(wanted, search)) ??
    findCached(wanted, search) ??
    (await download(wanted, search));
  if (program) return program;

  const version = wanted.exactMajor
    ? `${wanted.exactMajor}, which made the existing data,`
    : `${wanted.minMajor} or later`;
  throw new Error(
    `${wanted.title} ${version} was not found. ` +
      `Set ${wanted.setting}, or install it${installAdvice(wanted, search)}`,
  );
}

async function findInstalled(
  wanted: ProgramRequirement,
  search: Search,
): Promise<Program | undefined> {
  const named = wanted.locator && (await runTool(search, wanted.locator).catch(() => undefined));
  const folders = [...search.machine.searchPath, ...(named ? [named.trim()] : [])];
  return probe(wanted, [...folders, ...wanted.usualFolders('/')]);
}

async function download(wanted: ProgramRequirement, search: Search): Promise<Program | undefined> {
  const usable = downloaders.filter(({ tool, offers }) => offers(wanted) && hasTool(search, tool));
  for (const downloader of usable) {
    search.report(`Downloading ${wanted.title} with ${downloader.tool}. This happens only once.`);
    try {
      return await downloadToCache(wanted, downloader, search);
    } catch (error) {
      search.signal?.throwIfAborted();
      const reason = (error as Error).message.trim().split('\n').at(-1) ?? '';
      search.report(`${downloader.tool} could not provide ${wanted.title}: ${reason.trim()}`);
    }
  }
  return undefined;
}

function installAdvice({ packages }: ProgramRequirement, search: Search): string {
  const sudo = process.getuid?.() === 0 ? '' : 'sudo ';
  const commands = {
    brew: `brew install ${packages.brew}`,
    'apt-get': `${sudo}apt-get install ${packages.apt}`,
    dnf: `${sudo}dnf install ${packages.dnf}`,
    apk: `${sudo}apk add ${packages.apk}`,
    pacman: `${sudo}pacman -S ${packages.pacman}`,
  };
  const [, command] = Object.entries(commands).find(([tool]) => hasTool(search, tool)) ?? [];
  return command ? `: ${command}` : " with this system's package manager.";
}
