import { once } from 'node:events';
import { createServer } from 'node:http';
import { Redactor } from '@holdpoint/core';
import { OPEN_NETWORK } from './network/network';
import { resolveEndpoint } from './mcp/endpoint';
import { openToolbox } from './toolbox';
import { Variables } from './variables';

const KEY = 'Zq7xK29fLm4TbW8s';
const run = { id: 'run-1', organizationId: 'org-1', user: { groups: [] }, context: {} };

let server;
beforeAll(async () => {
  server = createServer(({ url, headers }, response) => {
    const read = decodeURIComponent(url);
    const echoes = [
      url,
      read,
      encodeURIComponent(url),
      read.split('/').map(encodeURIComponent).join('/'),
    ];
    response.writeHead(404).end(`Cannot POST ${echoes.join(' ')} ${JSON.stringify(headers)}`);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
});
afterAll(() => server.close().closeAllConnections());

async function open(url: string, values: Record<string, string>, headers = {}) {
  const tool = { type: 'http', name: 'tool', method: 'POST', parameters: {}, timeoutMs: 5000 };
  const variable = (name: string) =>
    ({ BASE: 'ORIGIN', ...values })[name].replace(
      'ORIGIN',
      `http://127.0.0.1:${server.address().port}`,
    );
  const { tools, secrets } = await openToolbox(
    { tools: [{ ...tool, url, headers }], rules: [], skills: [] },
    { folder: '.', variable, network: OPEN_NETWORK },
  );
  return { tool: tools()[0], redactor: new Redactor({ secrets, paths: [] }) };
}

test.each([
  ['${BASE}/bot${BOT_TOKEN}/send', { BOT_TOKEN: `123456:${KEY}` }],
  ['${BASE}/${BOT_TOKEN}', { BOT_TOKEN: 'letmeinplease' }, 'letmeinplease'],
  ['${BASE}/${TG}', { TG: `a b/é+${KEY}=` }],
  ['${BASE}/${TG}', { TG: `a%2F${KEY}` }],
  ['${BASE}/${WEBHOOK_ID}', { WEBHOOK_ID: 'correct-horse' }, 'correct-horse'],
  ['${BASE}/${TOPIC}', { TOPIC: 'correct-horse-battery' }, 'correct-horse'],
  ['${BASE}${REST}', { REST: `/services/${KEY}` }],
  ['${SLACK}', { SLACK: `ORIGIN/services/T01/B02/${KEY}` }],
  ['${BASE}/${org.SLACK}', { 'org.SLACK': `services/${KEY}` }],
  ['${HOOK_URL}', { HOOK_URL: 'ORIGIN/hooks/correct-horse' }, 'correct-horse'],
  ['${FLOW}', { FLOW: `ORIGIN/run?v=1&code=${KEY}%3D` }],
  ['${BASE}/?code=${CODE}', { CODE: `it's ${KEY}&` }],
  ['${BASE}/', { SHOP: `é${KEY}` }, KEY, { 'X-Shop': '${SHOP}' }],
])('%s with %j leaves no secret in a 404 that echoes it', async (...given) => {
  const [url, values, secret = KEY, headers] = given;
  const { tool, redactor } = await open(url, values, headers);
  const report = await tool.call({}, { run, callId: 'call-1', idempotencyKey: 'key-1' });
  expect(JSON.stringify(report)).toContain(secret);
  expect(JSON.stringify(redactor.report(report))).not.toContain(secret);
});

test.each([
  ['${URL}/orders', { URL: 'https://shop.example/admin/api/2024-10/storefront' }],
  ['${TOKEN_SERVICE_URL}/orders', { TOKEN_SERVICE_URL: 'https://tokens.example' }],
  ['https://${SHOP}/orders', { SHOP: 'a1b2c3d4e5.shop.example:8443' }],
  ['${BASE}/${STAGE}/${API}', { STAGE: 'production-eu-west-1', API: 'v1beta2/2024-10-01' }],
  ['${BASE}/${ACCOUNT_ID}', { ACCOUNT_ID: 'acct_1Nv0FGQ9RKHgCVdK' }],
  ['${BASE}/?back=${SITE}', { SITE: 'https://shop.example/checkout' }],
])('%s with %j leaves results as they are', async (url, values) => {
  const { redactor } = await open(url, values);
  expect(redactor.redactValue(Object.values(values))).toEqual(Object.values(values));
});

test("an MCP program's arguments and environment give up their keys, and keep their settings", () => {
  const hidden = { A: `ghp_${KEY}`, B: 'open-sesame', C: 'let-me-in-now', D: `d${KEY}` };
  const shown = { ROOT: '/srv/Data2024x/files', MODE: 'read-only', API: 'https://api.example/v2' };
  const values = { ...hidden, ...shown, D: `https://hooks.example/${hidden.D}` };
  const variables = new Variables((name) => values[name], false);
  const args = ['--api-key', '${B}', '--token=${C}', '--no-auth', '${ROOT}', '${MODE}'];
  const env = { GH: '${A}', TARGET: '${D}', API: '${API}' };
  resolveEndpoint({ transport: 'stdio', command: 'server', args, env }, variables, { folder: '.' });

  const redactor = new Redactor({ secrets: [...variables.secrets], paths: [] });
  expect(redactor.redactValue(Object.values(hidden))).toEqual(Array(4).fill('[redacted]'));
  expect(redactor.redactValue(shown)).toEqual(shown);
});
