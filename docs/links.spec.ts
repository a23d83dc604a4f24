import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

const ROOT = join(__dirname, '..');

const read = (file: string) => readFileSync(join(ROOT, file), 'utf8');
const readProse = (file: string) => read(file).replace(/^ *```.*?^ *```/gms, '');
const findAll = (pattern: RegExp, text: string) =>
  [...text.matchAll(pattern)].map(([, found = '']) => found);

/** The anchor that GitHub gives a heading. */
const toAnchor = (heading: string) =>
  heading
    .toLowerCase()
    .replace(/[^\w -]/g, '')
    .replaceAll(' ', '-');

function isBroken(target: string): boolean {
  const [file = '', anchor] = target.split('#');
  if (!existsSync(join(ROOT, file))) return true;
  if (anchor === undefined) return false;
  const headings = findAll(/^#+ (.+)$/gm, readProse(file));
  return !headings.map(toAnchor).includes(anchor);
}

function listFiles(folder: string): string[] {
  return readdirSync(join(ROOT, folder), { withFileTypes: true })
    .filter(({ name }) => !['.git', 'node_modules', 'dist'].includes(name))
    .flatMap((entry) => {
      const path = join(folder, entry.name);
      return entry.isDirectory() ? listFiles(path) : [path];
    });
}

const files = listFiles('.').filter((file) => /\.(md|tsx?|[cm]?js|yml|example)$/.test(file));

test('every relative link in a Markdown file leads to a file and a heading that exist', () => {
  const broken = files
    .filter((file) => file.endsWith('.md'))
    .flatMap((file) =>
      findAll(/\]\((?!\w+:)([^)\s]+)\)/g, readProse(file))
        .filter((link) => isBroken(link.startsWith('#') ? file + link : join(dirname(file), link)))
        .map((link) => `${file}: ${link}`),
    );

  expect(broken).toEqual([]);
});

test('every page of the docs that the source names exists', () => {
  const broken = files.flatMap((file) =>
    findAll(/\b(docs\/[\w/-]+\.md(?:#[\w-]+)?)/g, read(file))
      .filter(isBroken)
      .map((page) => `${file}: ${page}`),
  );

  expect(broken).toEqual([]);
});
