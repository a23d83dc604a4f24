import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { loadUploadedAgent, readAgentForUpload } from './upload';

const load = (keys: string, files: unknown = {}) =>
  loadUploadedAgent({ source: `name: a\n${keys}`, files }, 'org', ['fast']);
const refusal = (text: string, file = 'config.yaml', line = 2) => ({
  errors: [{ file, line, message: expect.stringContaining(text) }],
  warnings: [],
});
const scene = (match: string) => ({
  'demo.yaml': `fallback: x\nscenes: [{ match: '${match}', steps: [{ say: x }] }]`,
});

test('an upload and all its sub-agents belong to the organization', () => {
  const { definition } = load('', {
    'agents/b/config.yaml': 'tools: { c: { type: agent, prompt: x } }',
  });
  const organizationId = 'org';
  expect(definition).toMatchObject({
    organizationId,
    tools: [{ agent: { organizationId, tools: [{ agent: { organizationId } }] } }],
  });
});

test.each([
  'hooks: h.js',
  'tools: { t: { type: Function, module: m.js } }',
  'tools: { t: { callable: a.b } }',
  'tools: { t: { type: mcp, command: sh } }',
])('an upload runs no code, at any depth: %s', (keys) => {
  expect(load(keys)).toEqual(refusal('cannot run code'));
  expect(load(`tools: { s: { type: agent, ${keys} } }`)).toEqual(refusal('cannot run code'));
  expect(load('', { 'agents/b/config.yaml': keys })).toEqual(
    refusal('cannot run code', 'agents/b/config.yaml', 1),
  );
});

test.each(['../x.md', '/x.md', 'a/../../x.md', '..\\x.md', 'C:/x.md'])(
  'an upload cannot have the path %s',
  (path) => {
    expect(load('', { [path]: '' })).toEqual(refusal('must be relative', 'config.yaml', 1));
  },
);

test.each(['Host', 'hOST', 'Forwarded', 'X-Forwarded-Host', 'X_Forwarded_Host', 'X-Original-URL'])(
  'an upload cannot steer a request with the header %s',
  (name) => {
    for (const type of ['http', 'mcp']) {
      const tool = `{ type: ${type}, url: 'https://shop.example/', headers: { ${name}: x } }`;
      expect(load(`tools: { t: ${tool} }`)).toEqual(refusal(`sets the header "${name}"`));
    }
  },
);

test('an upload reads no file of the server, and names no unknown backend', () => {
  expect(load('prompt: README.md')).toEqual(refusal('names a file'));
  expect(load('executor: { backend: slow }')).toEqual(refusal('unknown backend'));
});

test('the size limit covers all files together, also once their aliases are expanded', () => {
  const half = 'x'.repeat(600_000);
  expect(load(`prompt: ${half}`, { 'b.md': half })).toEqual(refusal('1 MiB', 'config.yaml', 1));
  const doubled = `prompt: &p ${'x'.repeat(300_000)}\ndescription: *p`;
  expect(load(doubled, { 'agents/b/config.yaml': doubled })).toEqual(
    refusal('aliases', 'agents/b/config.yaml', 1),
  );
});

test.each([
  '(a)\\1',
  '(?<a>a)\\k<a>',
  '(?=a*b)',
  '((){999}){999}',
  '^.{1,1001}$',
  '\\p{Letter}',
  '\\pL',
  '\\x{41}',
])('the pattern %s, which RE2 cannot run, is refused by name', (pattern) => {
  expect(load(`output: { pattern: '${pattern}' }`)).toEqual(refusal(`/${pattern}/ is refused`));
  expect(
    load(`tools: { t: { type: human, parameters: { patternProperties: { '${pattern}': {} } } } }`),
  ).toEqual(refusal(`/${pattern}/ is refused`));
  expect(load('', scene(pattern))).toEqual(refusal(`/${pattern}/ is refused`, 'demo.yaml'));
});

test.each([
  '^[a-z]+-\\d+$',
  'order (?<id>\\d+)',
  '\\d{1,9} items',
  '^[0-9a-f]{8}(-[0-9a-f]{4}){3}$',
  '.*',
  '(a+)+$',
  '(a|a){1,30}b',
  '\\d+x',
  '^a*a*b',
  '^(\\w+ ?)*$',
  'a?'.repeat(30) + 'b',
])('the pattern %s is accepted', (pattern) => {
  expect(load(`output: { pattern: '${pattern}' }`, scene(pattern)).errors).toEqual([]);
});

test('loading runs no pattern on the names of properties', () => {
  const schema = `properties: { ${'a'.repeat(50)}: {} }, patternProperties: { '(a+)+b': {} }`;
  expect(load(`output: { ${schema} }`).errors).toEqual([]);
});

test('a demo script has a limit on the size of its patterns', () => {
  for (const pattern of ['.{1,900}x.{1,200}', '[B-\\uffff]'.repeat(30)]) {
    expect(load('', scene(pattern))).toEqual(refusal('too large', 'demo.yaml'));
  }
});

test.each([
  ["$ref: '#'", 'back to itself'],
  ["$defs: { a: { $ref: '#/$defs/a' } }", 'back to itself'],
  ['uniqueItems: true', 'maxItems'],
  ['format: url', 'too slow'],
  [
    `$defs: { ${Array.from({ length: 30 }, (_, n) => `d${n}: { allOf: [&r${n} { $ref: '#/$defs/d${n + 1}' }, *r${n}] }`).join()}, d30: {} }`,
    'too large',
  ],
])('a schema that could stall a worker is refused (%#)', (schema, message) => {
  expect(load(`output: { ${schema} }`)).toEqual(refusal(message));
});

describe('reading an agent for upload', () => {
  const files = {
    'AGENTS.md': 'Hi',
    'skills/s/SKILL.md': '---\ndescription: d\n---\n',
    'agents/b/config.yaml': 'prompt: x',
  };
  let folder: string;
  beforeEach(() => {
    folder = mkdtempSync(join(tmpdir(), 'holdpoint-push-'));
    const all = {
      ...files,
      'config.yaml': 'name: a',
      '.env': 'K=1',
      'skills/s/.env': 'K=1',
      'notes.txt': '',
    };
    for (const [path, text] of Object.entries(all)) {
      mkdirSync(dirname(join(folder, path)), { recursive: true });
      writeFileSync(join(folder, path), text);
    }
  });
  afterEach(() => rmSync(folder, { recursive: true }));

  test('takes only the files of the format', () => {
    expect(readAgentForUpload(folder)).toEqual({ source: 'name: a', files });
  });

  test('refuses a link to a hidden file', () => {
    symlinkSync(join(folder, '.env'), join(folder, 'skills/s/notes.md'));
    expect(() => readAgentForUpload(folder)).toThrow('is a link');
  });
});
