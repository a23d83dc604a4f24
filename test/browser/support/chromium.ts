import { existsSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { findProgram } from '../../../apps/cli/src/local/programs/find-program';
import type { Program, ProgramRequirement } from '../../../apps/cli/src/local/programs/program';
// The test script loads this file, and knows no path aliases.
import { loadMachine } from '../../../libs/config/src';

const CHROMIUM: ProgramRequirement = {
  title: 'Chromium',
  setting: 'HOLDPOINT_CHROMIUM',
  executables: [
    'chromium-headless-shell',
    'chromium',
    'chromium-browser',
    'google-chrome',
    'Chromium',
    'Google Chrome',
  ],
  companions: [],
  minMajor: 120,
  usualFolders: (root) =>
    root === '/'
      ? ['Chromium', 'Google Chrome'].map((name) => `/Applications/${name}.app/Contents/MacOS`)
      : [join(root, 'usr/lib/chromium')],
  // conda-forge has no Chromium.
  packages: {
    apt: 'chromium-headless-shell',
    brew: '--cask google-chrome',
    dnf: 'chromium',
    apk: 'chromium',
    pacman: 'chromium',
  },
};

/** The one that the setting names, an installed one, or a download into the cache. */
export async function findChromium(
  machine = loadMachine(),
): Promise<Pick<Program, 'path' | 'variables'>> {
  const named = machine.variables[CHROMIUM.setting];
  if (named) {
    if (existsSync(named)) return { path: named, variables: {} };
    throw new Error(`${CHROMIUM.setting} names ${JSON.stringify(named)}, which does not exist.`);
  }
  const report = (progress: string) => process.stderr.write(`${progress}\n`);
  const { path, variables } = await findProgram(CHROMIUM, { machine, report });
  if (!path.startsWith(machine.cacheDir)) return { path, variables };
  const [download = ''] = relative(machine.cacheDir, path).split('/');
  const FONTCONFIG_FILE = listFonts(join(machine.cacheDir, download));
  return { path, variables: { ...variables, FONTCONFIG_FILE } };
}

/** Chromium draws no text without a font, and the machine's only one may be in the download. */
function listFonts(download: string): string {
  const file = join(download, 'fonts.conf');
  const configuration = `<fontconfig>
  <dir prefix="relative">root/usr/share/fonts</dir>
  <dir>/usr/share/fonts</dir>
  <cachedir prefix="xdg">fontconfig</cachedir>
  <include ignore_missing="yes">/etc/fonts/conf.d</include>
</fontconfig>`;
  if (!existsSync(file)) writeFileSync(file, configuration);
  return file;
}
