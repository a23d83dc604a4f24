// Installs and builds the checkout. It runs before any package exists, so it imports none.
import { spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import {
  chmodSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'];
const CONSOLE = 'apps/console';
const SOURCE = /(?<!\.spec|\.generated\.d)\.(ts|tsx|mts|css|html|svg|json|graphql)$/;
/** The console, the libs that it may import, and the schema. */
const CONSOLE_INPUT = /^(apps\/console|libs\/(client|contract|core))\/|\.graphql$/;
const COMPILED = /\.(js|d\.ts)(\.map)?$/;
const BUILD_CONFIGURATION = [
  'package-lock.json',
  'nest-cli.json',
  'tsconfig.json',
  'tsconfig.build.json',
];

export const command = readJson('package.json').bin.holdpoint;

export async function prepare() {
  checkNode();
  await install('.');
  await build();
}

/** Does nothing if the folder has what its lockfile names. */
export async function install(folder) {
  if (isInstalled(folder)) return;
  if (lstatSync(join(folder, 'node_modules'), { throwIfNoEntry: false })?.isSymbolicLink()) {
    // `npm ci` would empty the folder behind the link, which other checkouts use too.
    console.error('The linked node_modules does not match package-lock.json. Update one of them.');
    process.exit(1);
  }
  console.error(`Installing the packages of ${readJson(join(folder, 'package.json')).name}`);
  const args = ['ci', '--include=dev', '--no-audit', '--no-fund', '--loglevel=error'];
  await run('npm', args, { cwd: folder });
}

/** Builds only what has changed, so every script may ask for it. */
export async function build() {
  checkNode();
  const sources = [...listFiles('apps'), ...listFiles('libs')].filter((path) => SOURCE.test(path));
  const serverSources = sources.filter((path) => !path.startsWith(CONSOLE));
  const consoleSources = sources.filter((path) => CONSOLE_INPUT.test(path));
  await rebuildIfChanged('configuration', BUILD_CONFIGURATION, emptyOutput);
  await Promise.all([
    rebuildIfChanged('server', serverSources, buildServer),
    rebuildIfChanged('console', consoleSources, buildConsole),
  ]);
}

async function rebuildIfChanged(name, inputs, rebuild) {
  const stamp = `dist/.${name}-hash`;
  const hash = hashFiles(inputs);
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === hash) return;
  rmSync(stamp, { force: true });
  await rebuild();
  writeFileSync(stamp, hash);
}

function emptyOutput() {
  rmSync('dist', { recursive: true, force: true });
  mkdirSync('dist');
}

async function buildServer() {
  console.error('Building the server');
  await run('node_modules/.bin/nest', ['build']);
  removeStaleOutput();
  await run(process.execPath, ['scripts/bundle-cel.mjs']);
  chmodSync(command, 0o755);
}

/** The compiler is incremental, and leaves behind the output of a source that is gone. */
function removeStaleOutput() {
  for (const path of listFiles('dist').filter((path) => COMPILED.test(path))) {
    const source = relative('dist', path).replace(COMPILED, '.ts');
    if (!source.startsWith(CONSOLE) && !existsSync(source)) rmSync(path);
  }
}

async function buildConsole() {
  console.error('Building the console');
  const quietly = { stdio: ['ignore', 'ignore', 'inherit'] };
  const project = `${CONSOLE}/tsconfig.json`;
  await run('node_modules/.bin/gql-tada', ['generate', 'output', '--tsconfig', project], quietly);
  // With any other value, Vite would bundle React's development build.
  const env = { ...process.env, NODE_ENV: 'production' };
  await run('node_modules/.bin/vite', ['build', CONSOLE, '--logLevel', 'warn'], { env });
}

/** Passes signals on to the program, and ends this process if it fails. */
export async function run(program, args, options = {}) {
  const child = spawn(program, args, { stdio: 'inherit', ...options });
  const forward = (signal) => child.kill(signal);
  for (const signal of SIGNALS) process.on(signal, forward);
  const [code] = await once(child, 'exit');
  for (const signal of SIGNALS) process.off(signal, forward);
  if (code !== 0) process.exit(code ?? 1);
}

function checkNode() {
  // Nest ships as ES modules, which this project loads with require().
  if (process.features.require_module) return;
  console.error(`Holdpoint needs Node 20.19, 22.12 or later. This is ${process.version}.`);
  process.exit(1);
}

/** npm writes its own record of node_modules last, so a cut-off install does not pass. */
function isInstalled(folder) {
  const record = join(folder, 'node_modules/.package-lock.json');
  if (!existsSync(record)) return false;
  const installed = readJson(record).packages;
  return Object.entries(readJson(join(folder, 'package-lock.json')).packages).every(
    ([path, { version, optional }]) => !path || optional || installed[path]?.version === version,
  );
}

function listFiles(folder) {
  return readdirSync(folder, { recursive: true }).map((path) => join(folder, path));
}

function hashFiles(paths) {
  const hash = createHash('sha256');
  for (const path of paths.toSorted()) hash.update(`${path}\0`).update(readFileSync(path));
  return hash.digest('hex');
}

function readJson(path) {
  return JSON.parse(readFileSync(path, 'utf8'));
}
