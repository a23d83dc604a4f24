import { Redis } from 'ioredis';
import { agentFile } from '../../support/agent-file';
import { startModelServer } from '../../support/model-server';
import { runsOf } from '../../support/runs';
import { type Member, startStack } from '../../support/stack';
import { reply, startToolServer } from '../../support/tool-server';
import { waitFor } from '../../support/wait-for';
import { change } from '../api/desk';

export const SECRETS = {
  variable: 'marked-variable-of-the-worker',
  organization: 'marked-secret-of-the-organization',
  member: 'marked-secret-of-the-member',
  modelKey: 'marked-key-of-the-model',
  typedHeader: 'marked-header-in-an-upload',
  webhookPath: 'marked-path-of-the-webhook',
};

/** In the requester's message, context, file and call. */
export const CONTENT = 'marked-content';

const MODULE = `
  import { readFileSync } from 'node:fs';
  export const locate = () => ({ here: import.meta.url, folder: process.cwd() });
  export const crash = () => readFileSync(new URL('./absent.txt', import.meta.url));`;

/** A stack whose tools and model give back every secret and path that they can get. */
export async function startMarkedShop() {
  const tools = await startToolServer({
    echo: ({ headers, query }) => ({ headers, query: String(query) }),
    refuse: ({ headers }) => reply(400, `Refused: ${JSON.stringify(headers)}`),
    hook: () => 'ok',
  });
  const model = await startModelServer(({ userMessage, step, headers }) => {
    if (userMessage.startsWith('fail')) {
      return { status: 400, body: { error: { message: `Bad key ${headers.authorization}` } } };
    }
    const names = [['echo', 'refuse', 'locate', 'crash'], ['pay']][step];
    const calls = names?.map((name) => ({ name, arguments: { note: CONTENT } }));
    return calls ? { calls } : { text: `Done with ${headers.authorization}` };
  });

  const headers = { 'x-a': '${SHOP_KEY}', 'x-b': '${org.KEY}', 'x-c': '${user.KEY}' };
  const inModule = { type: 'function', module: './shop.mjs', description: 'In the module' };
  const auth = { type: 'api_key', api_key: SECRETS.modelKey, base_url: model.baseUrl };
  const offered = {
    echo: { headers, url: `${tools.url}/echo?key=\${SHOP_KEY}` },
    refuse: { headers },
    pay: { headers, url: `${tools.url}/echo`, approval: 'required' },
    locate: inModule,
    crash: inModule,
  };
  const stack = await startStack({
    agents: {
      'shop/config.yaml': agentFile('shop', { model, tools }, offered, { executor: { auth } }),
      'shop/shop.mjs': MODULE,
    },
    env: {
      SHOP_KEY: SECRETS.variable,
      HOLDPOINT_ALLOW_HOSTS: '127.0.0.1',
      HOLDPOINT_LOG_LEVEL: 'debug',
      HOLDPOINT_RATE_LIMIT: '0',
    },
  });

  const redisCommands: string[] = [];
  const monitor = await new Redis(stack.redis.url, { lazyConnect: true }).monitor();
  monitor.on('monitor', (_time, words) => redisCommands.push(words.join(' ')));

  const people = {
    owner: await stack.addMember({ role: 'OWNER' }),
    admin: await stack.addMember({ role: 'ADMIN' }),
    requester: await stack.addMember({ role: 'MEMBER' }),
    viewer: await stack.addMember({ role: 'VIEWER' }),
    member: await stack.addMember({ role: 'MEMBER' }),
    operator: await stack.addMember({ role: 'MEMBER', operator: true }),
    foreigner: await stack.addMember({ role: 'OWNER', org: 'Elsewhere' }),
  };
  const answers: string[] = [];
  const [owner, requester] = [people.owner, people.requester].map((one) => overheard(one, answers));
  const uploadedTools = { echo: { headers: { authorization: SECRETS.typedHeader } } };
  const source = agentFile('uploaded', { model, tools }, uploadedTools, { executor: { auth } });
  await change(owner, 'publishAgent', { source });
  await change(owner, 'setSecret', {
    scope: 'ORGANIZATION',
    name: 'KEY',
    value: SECRETS.organization,
  });
  await change(requester, 'setSecret', { scope: 'USER', name: 'KEY', value: SECRETS.member });
  const schedule = { name: 'Yearly', cron: '@yearly', agentName: 'shop', message: CONTENT };
  await change(requester, 'createSchedule', schedule);
  const url = `${tools.url}/hook/${SECRETS.webhookPath}`;
  // Its answer is the one place that shows the webhook's secret.
  const hook = await change(people.owner, 'createWebhook', { url }, 'secret webhook { id }');

  const made = await makeRuns(stack.url, requester);
  const deliveries = () => tools.callsTo('hook').map(({ raw }) => raw);
  await waitFor(() => made.runs.every(({ id }) => deliveries().some((raw) => raw.includes(id))));

  return {
    stack,
    people,
    hook,
    ...made,
    answers,
    redisCommands,
    deliveries,
    toolHeaders: () => JSON.stringify(tools.calls.map((call) => call.headers)),
    modelBodies: () => model.requests.map(({ raw }) => raw),
    async stop() {
      monitor.disconnect();
      await Promise.all([stack.stop(), model.close(), tools.close()]);
    },
  };
}

function overheard(member: Member, answers: string[]): Member {
  const graphql = async (query: string, variables?: object) => {
    const answer = await member.graphql(query, variables);
    answers.push(JSON.stringify(answer));
    return answer;
  };
  return { ...member, graphql };
}

/** Two that complete after an approval, one that fails, and a chat that stays held. */
async function makeRuns(url: string, requester: Member) {
  const post = (path: string, body: FormData | string, type = {}) =>
    fetch(url + path, {
      method: 'POST',
      headers: { authorization: `Bearer ${requester.token}`, ...type },
      body,
    }).then((response) => response.text());
  const form = new FormData();
  form.set('file', new Blob([CONTENT], { type: 'text/plain' }), 'note.txt');
  const fileId = JSON.parse(await post('/v1/files', form)).id;

  const runs = runsOf(requester);
  const paid = await runs.start('shop', CONTENT, { context: { note: CONTENT }, fileIds: [fileId] });
  await runs.approve(await runs.until(paid.id, 'AWAITING_APPROVAL'));
  const uploaded = await runs.start('uploaded', CONTENT);
  const failed = await runs.start('shop', `fail ${CONTENT}`);

  const messages = [{ id: 'a', role: 'user', parts: [{ type: 'text', text: CONTENT }] }];
  const chat = await post('/v1/agents/shop/chat', JSON.stringify({ id: 'chat', messages }), {
    'content-type': 'application/json',
  });
  return {
    fileId,
    chat,
    runs: [
      await runs.until(paid.id, 'COMPLETED'),
      await runs.until(uploaded.id, 'COMPLETED'),
      await runs.until(failed.id, 'FAILED'),
    ],
  };
}
