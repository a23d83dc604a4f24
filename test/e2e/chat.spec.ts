import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { agentFile } from '../support/agent-file';
import { startModelServer } from '../support/model-server';
import { runHoldpoint } from '../support/processes';
import { startStack } from '../support/stack';
import { openTerminal } from '../support/terminal';
import { startToolServer } from '../support/tool-server';

const CTRL_C = '\x03';
const CTRL_D = '\x04';
const cwd = mkdtempSync(join(tmpdir(), 'holdpoint-chat-'));
const env = { HOLDPOINT_DATA_DIR: join(cwd, 'data') };
const terminals = [];
let model, tools;

jest.setTimeout(120_000);

beforeAll(async () => {
  tools = await startToolServer({ refund: () => ({ paid: true }) });
  model = await startModelServer(({ userMessage, step }) => {
    if (userMessage === 'Ramble') return { text: 'Once upon', stall: new Promise(() => undefined) };
    if (userMessage !== 'Refund') return { text: `Heard ${userMessage}` };
    if (step > 0) return { text: 'It is settled.' };
    return {
      text: ['Checking \x1b', '[2J'],
      calls: [{ name: 'refund', arguments: { amount: 250 } }],
    };
  });
  mkdirSync(join(cwd, 'desk'));
  const refund = { approval: 'required' };
  writeFileSync(join(cwd, 'desk/config.yaml'), agentFile('refunds', { model, tools }, { refund }));
  writeFileSync(join(cwd, 'bare.yaml'), 'name: bare\nprompt: Be brief.\n');
});

afterAll(async () => {
  for (const terminal of terminals) terminal.close();
  await Promise.all([model.close(), tools.close()]);
  rmSync(cwd, { recursive: true, force: true });
});

function chat(args, TERM) {
  terminals.push(openTerminal(['chat', ...args], cwd, { ...env, TERM }));
  return terminals.at(-1);
}

/** The databases, and the apps, which alone are given the data folder in their environment. */
function leftovers() {
  const pidFiles = readdirSync(cwd, { recursive: true }).filter((path) =>
    path.endsWith('process.json'),
  );
  const commands = execFileSync('ps', ['axeww'], { encoding: 'utf8', maxBuffer: 1e8 }).split('\n');
  const apps = commands.filter((command) => command.includes(env.HOLDPOINT_DATA_DIR));
  return [
    ...pidFiles.map((path) => readFileSync(join(cwd, path), 'utf8')),
    ...apps.map((app) => app.slice(0, 120)),
  ];
}

test('a chat that is closed at a held call asks again, and only a fresh key approves', async () => {
  const first = chat(['desk'], 'dumb');
  await first.shows('> ');
  first.type('Refund\ny\n');
  await first.shows('Checking \\u001b[2J');
  await first.shows('"amount": 250');
  await first.shows('Approve?');
  first.type('your order\n');
  await first.shows('Approve?');
  first.type(CTRL_D);
  expect(await first.exited).toBe(3);
  expect(first.output()).not.toContain('\x1b');
  expect(tools.calls).toHaveLength(0);
  expect(leftovers()).toEqual([]);

  const second = chat(['desk', '--continue'], 'xterm-256color');
  await second.shows('Starting the server');
  await second.shows('Approve?');
  const id = /--resume (\S+)/.exec(first.output())[1];
  const asked = await runHoldpoint(['chat', 'desk', '--resume', id, '-p', 'Hi'], { cwd, env });
  expect(asked).toMatchObject({ code: 3, stdout: '' });
  const beside = await runHoldpoint(['chat', 'desk', '--resume', id], {
    cwd,
    env,
    input: 'Hi\n\nBye\n',
  });
  expect(beside.code).toBe(3);
  expect(beside.stderr).toContain('2 lines of input left unread');
  second.type('y');
  await second.shows('It is settled.');
  expect(tools.calls.map(({ body }) => body)).toEqual([{ amount: 250 }]);

  second.type('Ramble\r');
  await second.shows('Once upon');
  second.type(CTRL_C);
  await second.shows('Cancelled.');
  second.type('\x1b[200~one\rtwo\x1b[201~\r');
  await second.shows('Heard one\r\ntwo');
  await second.shows('> ');
  second.type(CTRL_D);
  expect(await second.exited).toBe(0);
  expect(leftovers()).toEqual([]);
});

test('an agent with no executor answers piped lines, on the model that is named', async () => {
  const variables = { ...env, OPENAI_API_KEY: 'test-model-key', OPENAI_BASE_URL: model.baseUrl };
  const launch = { cwd, env: variables, input: 'one\r\n\ntwo' };
  const outcome = await runHoldpoint(['chat', 'bare.yaml', '--model', 'other'], launch);
  expect(outcome).toMatchObject({ code: 0, stdout: 'Heard one\nHeard two\n' });
  expect(model.requests.at(-1).body.model).toBe('other');
  expect(model.requests.at(-1).raw).toContain('Heard one');
});

test('an Omnigent file answers `-p -` with nothing but the answer on stdout', async () => {
  const { auth } = model.executor('openai-responses');
  const executor = { harness: 'openai-agents', model: 'test-model', profile: '', auth };
  writeFileSync(join(cwd, 'bare.yaml'), JSON.stringify({ name: 'bare', prompt: 'Hi', executor }));
  const outcome = await runHoldpoint(['chat', 'bare.yaml', '-p', '-'], {
    cwd,
    env,
    input: 'three\nfour\n',
  });
  expect(outcome).toMatchObject({ code: 0, stdout: 'Heard three\nfour\n' });
  expect(model.requests.at(-1).api).toBe('openai-responses');
});

describe('on a running server', () => {
  let stack, member;

  beforeAll(async () => {
    const refunds = agentFile('refunds', { model, tools }, { refund: { approval: 'required' } });
    stack = await startStack({ agents: { 'refunds.json': refunds } });
    member = await stack.addMember();
  });
  afterAll(() => stack.stop());

  function remoteChat(url, args = []) {
    const variables = {
      HOLDPOINT_DATA_DIR: stack.env.HOLDPOINT_DATA_DIR,
      HOLDPOINT_TOKEN: member.token,
      TERM: 'xterm-256color',
      NO_COLOR: '1',
    };
    terminals.push(openTerminal(['chat', '--server', url, ...args], cwd, variables));
    return terminals.at(-1);
  }

  test('the only agent is picked, and its hold shows behind many waiting messages', async () => {
    const first = remoteChat(stack.url);
    await first.shows('> ');
    first.type('Refund\r');
    await first.shows('Approve?');
    first.type('y\x7f');
    await first.shows('Approve?');
    first.type(CTRL_D);
    expect(await first.exited).toBe(3);

    const id = /--resume ([\w-]+)/.exec(first.output())[1];
    const send = `mutation ($id: ID!, $message: String!) {
      sendMessage(input: { conversationId: $id, message: $message }) { agentRun { id } }
    }`;
    for (const message of 'abcdef') await member.graphql(send, { id, message });

    const second = remoteChat(stack.url, ['--continue']);
    await second.shows('Approve?');
    second.type('n');
    await second.shows('Heard f');
    await second.shows('> ');
    second.type(CTRL_D);
    expect(await second.exited).toBe(0);
    const styles = second
      .output()
      .split('\x1b[')
      .filter((rest) => /^[\d;]*m/.test(rest));
    expect(styles).toEqual([]);
  });

  test('several agents are listed, and the chosen one answers', async () => {
    const billing = agentFile('billing', { model }, {}, { prompt: 'You send bills.' });
    writeFileSync(join(stack.agentsDir, 'billing.json'), billing);
    const [api] = await Promise.all([
      stack.startApi(),
      stack.workers[0].kill('SIGKILL'),
      stack.startWorker(),
    ]);
    const terminal = remoteChat(api.url);
    await terminal.shows('billing');
    await terminal.shows('refunds');
    await terminal.shows('Which agent');
    terminal.type('1\r');
    await terminal.shows('> ');
    terminal.type('Hi\r');
    await terminal.shows('Heard Hi');
    expect(model.requests.at(-1).instructions).toContain('You send bills.');
  });
});
