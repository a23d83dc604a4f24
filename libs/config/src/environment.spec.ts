import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { fuzzing, junkLike, SAVED_FORMS } from '../../../test/support/fuzz';
import { EnvFile, Environment, SettingsError } from './environment';
import { readGivenSettings } from './settings';

const folder = mkdtempSync(join(tmpdir(), 'holdpoint-env-'));
const agents = join(folder, 'my agents é');
mkdirSync(agents);

const CLEAN = `HOST=localhost
PORT=80
DATABASE_URL=postgres://localhost/holdpoint
HOLDPOINT_AGENTS=${agents}
HOLDPOINT_RATE_LIMIT=5
HOLDPOINT_ALLOW_HOSTS=shop.internal:8080,10.0.0.0/8
HOLDPOINT_CORS_ORIGINS=https://app.example.com
HOLDPOINT_LOG_LEVEL=warn
`;

afterAll(() => rmSync(folder, { recursive: true }));

function read(saved: string | Buffer): EnvFile {
  writeFileSync(join(folder, '.env'), saved);
  return EnvFile.read(join(folder, '.env'));
}

function settingsOf(file: EnvFile, inherited = {}) {
  const environment = new Environment({ ...file.variables, ...inherited }, file);
  return { ...readGivenSettings(environment), variable: undefined };
}

test.each([
  ...Object.entries(SAVED_FORMS),
  ['shell syntax', (text) => text.replace(/^(\w+)=(.*)/gm, "export $1='$2' # mine")],
  ['spaces', (text) => text.replace(/^(\w+)=(.*)/gm, '  $1 = "$2 "\t')],
  [
    'values in capitals',
    (text) => text.replace(/=(localhost|warn|postgres)/g, (it) => it.toUpperCase()),
  ],
  [
    'a comment in a legacy code page',
    (text) => Buffer.concat([Buffer.from('# é\n', 'latin1'), Buffer.from(text)]),
  ],
  ["the product's own lines", (text) => `${text}POST=1\nCOLOR=a#b\nURL=\${HOST}\n`],
])('a file with %s reads like a clean one', (_, save) => {
  expect(settingsOf(read(save(CLEAN)))).toEqual(settingsOf(read(CLEAN)));
  expect(settingsOf(read(CLEAN))).toMatchObject({ port: 80, agentPaths: [agents] });
});

test.each([
  ['holdpoint_rate_limit=5', 'Did you mean HOLDPOINT_RATE_LIMIT?'],
  ['HOLDPOINT_RATELIMIT=5', 'Did you mean HOLDPOINT_RATE_LIMIT?'],
  ['HOLDPIONT_BACKEND=demo', 'Did you mean HOLDPOINT_BACKEND?'],
  ['set PORT=80', 'write this line as PORT=VALUE'],
  ['$env:PORT = "80"', 'write this line as PORT=VALUE'],
  ['PORT 80', 'write this line as PORT=VALUE'],
  ['HOLDPOINT_MODEL=“gpt-5”', 'typographic quotes'],
  ['HOLDPOINT_MODEL="gpt-5', 'closing quote'],
  [`HOLDPOINT_SECRET_KEY=${'k'.repeat(32)}#hunter2`, 'would end at its "#"'],
  ['REDIS_URL=redis://:${PASSWORD}@localhost', 'does not fill in'],
  [Buffer.from('GREETING=café', 'latin1'), 'Save the file as UTF-8'],
  [Buffer.from('PORT=80', 'utf16le'), 'Save the file as UTF-8'],
])('a slip is refused at its line: %s', (line, message) => {
  const load = () => settingsOf(read(Buffer.concat([Buffer.from('# mine\n'), Buffer.from(line)])));
  expect(load).toThrow(/^\.env:2: /);
  expect(load).toThrow(message);
  expect(load).not.toThrow('hunter2');
});

test('a line that only looks like a slip is left alone once the setting is given', () => {
  expect(settingsOf(read('port=3000\nPORT=')).port).toBe(4000);
  expect(settingsOf(read('PORT=${WEB_PORT}'), { PORT: '80' }).port).toBe(80);
});

test.each([`"'a#b"`, "'${a}'"])('the quoted value %s is taken as it is', (quoted) => {
  expect(settingsOf(read(`HOLDPOINT_MODEL=${quoted}`)).model).toBe(quoted.slice(1, -1));
});

test('a path may start with "~"', () => {
  expect(settingsOf(read('HOLDPOINT_AGENTS=~')).agentPaths).toEqual([homedir()]);
});

test('a missing file and a folder set nothing', () => {
  expect(EnvFile.read(join(folder, 'absent')).variables).toEqual({});
  expect(EnvFile.read(folder).variables).toEqual({});
});

test('any text gives settings, or an error of one line', () => {
  const errorOf = (text) => {
    try {
      settingsOf(read(text));
      return undefined;
    } catch (error) {
      return error;
    }
  };
  fc.assert(
    fc.property(junkLike(fc.constant(CLEAN)), (text) => {
      const error = errorOf(text);
      if (!error) return;
      expect(error).toBeInstanceOf(SettingsError);
      expect(error.message).toMatch(/^.*(\.env:\d|[A-Z]{4}).*$/);
    }),
    fuzzing(200),
  );
});
