import { execFileSync } from 'node:child_process';
import { basename, join } from 'node:path';
import { type Account, listFolder, type ProgramRequirement } from '../programs/program';

export function getPostgresRequirement(exactMajor: number | undefined): ProgramRequirement {
  return {
    title: 'PostgreSQL',
    setting: 'DATABASE_URL',
    executables: ['postgres'],
    companions: ['initdb'],
    minMajor: 15,
    exactMajor,
    account: process.getuid?.() === 0 ? getNobodyAccount() : undefined,
    locator: ['pg_config', '--bindir'],
    usualFolders,
    packages: {
      conda: exactMajor ? `postgresql=${exactMajor}` : 'postgresql',
      apt: exactMajor ? `postgresql-${exactMajor}` : 'postgresql',
      brew: `postgresql@${exactMajor ?? 17}`,
      dnf: 'postgresql-server',
      apk: `postgresql${exactMajor ?? ''}`,
      pacman: 'postgresql',
    },
  };
}

/** PostgreSQL refuses to run as root. */
function getNobodyAccount(): Account {
  const id = (flag: string) => Number(execFileSync('/usr/bin/id', [flag, 'nobody']));
  return { uid: id('-u'), gid: id('-g') };
}

function usualFolders(root: string): string[] {
  const debian = listFolder(join(root, 'usr/lib/postgresql'));
  const homebrew = ['opt/homebrew/opt', 'usr/local/opt']
    .flatMap((parent) => listFolder(join(root, parent)))
    .filter((path) => basename(path).startsWith('postgresql'));
  return [...debian, ...homebrew].map((folder) => join(folder, 'bin'));
}
