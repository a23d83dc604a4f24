// Installs the package as a new user would, outside the checkout, and does the main job with it.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, before, describe, test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { clientInBrowser } from './browser-bundle.mjs';
import { Project } from './project.mjs';

const checkout = process.cwd();
const scratch = mkdtempSync(join(tmpdir(), 'holdpoint-package-'));
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }));

const AGENT_FILE = 'refunds.agent.ts';

const NAMES = {
  holdpoint: 'defineAgent',
  'holdpoint/client': 'HoldpointClient',
  'holdpoint/testing': 'runAgent',
};

const TYPED_USE = `
import { defineAgent } from 'holdpoint';
import { HoldpointClient } from 'holdpoint/client';
import { runAgent } from 'holdpoint/testing';
export const agent = defineAgent({ name: 'shop' });
// @ts-expect-error A name is a text.
defineAgent({ name: 1 });
// @ts-expect-error An address is a text.
new HoldpointClient({ url: 1, token: '' });
// @ts-expect-error The message is missing.
void runAgent(agent, {});
`;

function pack() {
  const printed = execFileSync('npm', ['pack', '--silent', '--pack-destination', scratch]);
  return join(scratch, String(printed).trim().split('\n').at(-1));
}

const sources = {
  tarball: pack,
  // Only what is committed.
  git: () => `git+${pathToFileURL(checkout)}`,
};

const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(sources);

for (const name of chosen) {
  const source = sources[name];
  assert.ok(source, `Unknown source "${name}". Name tarball or git.`);

  describe(`installed from ${name}`, () => {
    const project = new Project(join(scratch, name));
    let up;

    before(async () => {
      await project.run('npm', 'init', '--yes');
      await project.run('npm', 'install', '--no-audit', '--no-fund', '--prefer-offline', source());
    });
    after(() => up?.stop());

    test('ships no tests or development packages', () => {
      const modules = join(project.folder, 'node_modules');
      const files = readdirSync(join(modules, 'holdpoint'), { recursive: true });
      const { devDependencies } = JSON.parse(readFileSync('package.json', 'utf8'));
      const { packages } = JSON.parse(readFileSync('package-lock.json', 'utf8'));
      const forDevelopment = Object.keys(devDependencies).filter(
        (name) => packages[`node_modules/${name}`].dev,
      );

      assert.deepEqual(
        files.filter((path) => /^dist.*\.spec\.|^(test|bench|apps|libs)\b/.test(path)),
        [],
      );
      assert.deepEqual(
        forDevelopment.filter((name) => existsSync(join(modules, name))),
        [],
      );
    });

    test('gives `import` and `require` the same named exports', async () => {
      for (const [entry, name] of Object.entries(NAMES)) {
        project.write(
          'load.mjs',
          `import { createRequire } from 'node:module';
           import { ${name} as imported } from '${entry}';
           const required = createRequire(import.meta.url)('${entry}').${name};
           console.log(typeof imported, imported === required);`,
        );
        assert.equal(await project.run('node', 'load.mjs'), 'function true\n');
      }
    });

    test('has types under nodenext and bundler', async () => {
      const typeRoots = join(checkout, 'node_modules/@types');
      const tsc = (...args) =>
        project.run(
          join(checkout, 'node_modules/.bin/tsc'),
          ...['--noEmit', '--strict', '--types', 'node', '--typeRoots', typeRoots, ...args],
        );
      project.write('typed.mts', TYPED_USE);
      project.write('typed.cts', TYPED_USE);

      await tsc('--module', 'nodenext', 'typed.mts', 'typed.cts');
      await tsc('--module', 'esnext', '--moduleResolution', 'bundler', 'typed.mts');
    });

    test('`init` writes a test that passes', async () => {
      await project.holdpoint('init');
      const report = await project.run('node', '--test', '--test-reporter=tap', 'refunds.test.mjs');

      assert.match(report, /^# pass [1-9]/m);
    });

    test('`up --watch` serves the console, and a held call outlives an edit', async () => {
      up = project.up('--watch', '--port=0', '--workers=1');
      await up.says('Watching');
      const { url, token } = up.server();
      const page = await (await fetch(url, { headers: { accept: 'text/html' } })).text();
      const script = await fetch(new URL(/<script[^>]+src="([^"]+)"/.exec(page)[1], url));
      assert.match(script.headers.get('content-type'), /javascript/);

      const client = new (await clientInBrowser(project))({ url, token });
      const { id } = await client.startRun({ agentName: 'refunds', message: 'Refund 500' });
      assert.equal((await client.waitForRun(id)).status, 'AWAITING_APPROVAL');

      const source = project.read(AGENT_FILE);
      project.write(AGENT_FILE, `${source}\nconst = ;`);
      await up.says('the last good version stays');
      project.write(AGENT_FILE, `${source}\n// Mended.`);
      await up.says('Reloaded');

      await project.holdpoint('approve', id);
      const { status, toolCalls } = await client.waitForRun(id);
      assert.equal(status, 'COMPLETED');
      assert.equal(toolCalls.at(-1).status, 'SUCCEEDED');
    });
  });
}
