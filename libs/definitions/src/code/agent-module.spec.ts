import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { z } from 'zod';
import {
  resolveAgentCode,
  diskFiles,
  loadAgents,
  loadDefinedAgent,
  loadUploadedAgent,
  readAgentForUpload,
} from '..';

const pay = { inputSchema: z.object({ amount: z.number() }), execute: () => 'Paid' };
const define = (keys) => loadDefinedAgent({ name: 'shop', ...keys }, __dirname);
const withTool = (keys) => ({ tools: { pay: { ...pay, ...keys } } });

test.each([
  [withTool({ needApproval: true }), 'Did you mean "needsApproval"?'],
  [withTool({ requireApproval: true }), 'unknown key "requireApproval"'],
  [withTool({ needsApproval: 'always' }), 'must be true, false or a function'],
  [withTool({ needsApproval: () => true, execute: undefined }), 'needs "execute"'],
  [withTool({ toolApproval: 'user-approval' }), '"toolApproval" is not supported'],
  [{ toolApproval: { pay: 'user-approval' } }, '"toolApproval" is not supported'],
  [{ needsApproval: true }, 'unknown key "needsApproval"'],
  [{ tools: { search: { type: 'provider', id: 'openai.web_search' } } }, "a provider's own tool"],
  [{ tools: { pay: { type: 'human', needsApproval: () => true } } }, 'must be plain data'],
  [{ tools: { pay: undefined } }, 'tools.pay'],
  [withTool({ inputSchema: { type: 'object' } }), 'must be a Standard Schema'],
  [withTool({ inputSchema: z.string() }), 'must be "object"'],
  [withTool({ approval: { when: 'args.amont > 1' } }), 'reads args.amont'],
  [{ ...withTool({}), rules: [{ tools: 'pya' }] }, 'names no tool'],
  [{ hooks: { beforeToolcall: () => undefined } }, 'Did you mean "beforeToolCall"?'],
])('a mistake is refused (%#)', (keys, message) => {
  expect(() => define(keys)).toThrow(message);
});

test('a tool without execute is a question to a person', () => {
  expect(define(withTool({ execute: undefined, needsApproval: true }))).toMatchObject({
    tools: [{ type: 'human', parameters: { required: ['amount'] } }],
    rules: [{ tools: ['pay'], action: 'ask' }],
  });
});

test("a sub-agent's tool keeps its own code and guard", () => {
  const agent = { name: 'inner', ...withTool({ needsApproval: true, execute: () => 'Inner' }) };
  const outer = define({ tools: { pay, helper: { type: 'agent', agent } } });
  const inner = outer.tools[1].agent;
  expect([outer.rules, inner.rules]).toMatchObject([[], [{ tools: ['pay'] }]]);
  expect(resolveAgentCode(inner.code, __dirname).tools.get('pay').execute()).toBe('Inner');
});

describe('a *.agent.ts file', () => {
  const SOURCE = `import { defineAgent } from 'holdpoint';
import { answer } from './answer';
export default defineAgent({
  name: 'shop',
  hooks: { modifyOutput: () => answer },
});`;
  let folder;
  const write = (name, text) => writeFileSync(join(folder, name), text);
  const load = () => loadAgents([folder], diskFiles);
  const answerOf = (reference) => resolveAgentCode(reference, folder).hooks.get(0).modifyOutput();

  beforeEach(() => {
    folder = mkdtempSync(join(tmpdir(), 'holdpoint-module-'));
    write('shop.agent.ts', SOURCE);
    write('answer.ts', 'export const answer: string = "first";');
  });
  afterEach(() => rmSync(folder, { recursive: true }));

  test('is loaded anew after an edit to what it imports, as another version', () => {
    const [first, same] = [load(), load()].map(({ agents }) => agents[0].definition);
    write('answer.ts', 'export const answer = "second";');
    const stored = structuredClone(first.code);
    expect(answerOf({ ...stored, digest: 'older' })).toBe('second');
    const second = load().agents[0].definition;
    expect(same).toEqual(first);
    expect(second).not.toEqual(first);
    expect([first.code, second.code, stored].map(answerOf)).toEqual(['first', 'second', 'second']);
  });

  test.each([
    [SOURCE.replace('hooks', 'hoks: 1,\nhooks'), 5, 'Did you mean "hooks"?'],
    [SOURCE.replace("'shop',", "'shop' 1,"), 4, 'could not be loaded'],
    [SOURCE.replace('export default', 'export const agent ='), 3, 'export default'],
    [`await 1;\n${SOURCE}`, 1, '"await" outside a function'],
    [`throw new Error('No database');\n${SOURCE}`, 1, 'No database'],
  ])('has its mistake reported (%#)', (source, line, message) => {
    write('shop.agent.ts', source);
    expect(load().errors).toMatchObject([{ line, message: expect.stringContaining(message) }]);
  });

  test('is refused as an upload', () => {
    const upload = { source: 'name: shop', files: { 'shop.agent.ts': SOURCE } };
    const message = expect.stringContaining('cannot run code');
    expect(loadUploadedAgent(upload, 'organization').errors).toMatchObject([{ message }]);
    expect(() => readAgentForUpload(join(folder, 'shop.agent.ts'))).toThrow('cannot run code');
  });
});
