// Your product's server. It knows who is signed in, and gives their page a short-lived token.
import { createServer } from 'node:http';
import { fileURLToPath } from 'node:url';
import { HoldpointClient } from 'holdpoint/client';
import { createServer as createVite } from 'vite';

const { HOLDPOINT_URL = 'http://127.0.0.1:4000', HOLDPOINT_TOKEN, PORT = 5173 } = process.env;
if (!HOLDPOINT_TOKEN) {
  console.error("Set HOLDPOINT_TOKEN to an operator's token. README.md shows how to get one.");
  process.exit(1);
}
const holdpoint = new HoldpointClient({ url: HOLDPOINT_URL, token: HOLDPOINT_TOKEN });

// Your own sign-in goes here. In this example, every visitor is the same customer.
const signedInUser = () => ({
  id: 'customer-1',
  accountId: 'shop-1',
  email: 'customer@example.com',
});

async function sendSession(request, response) {
  const user = signedInUser(request);
  try {
    const { token } = await holdpoint.createMemberToken({
      organizationExternalId: user.accountId,
      userExternalId: user.id,
      email: user.email,
      agents: ['shop'],
    });
    response.writeHead(200, { 'content-type': 'application/json', 'cache-control': 'no-store' });
    response.end(JSON.stringify({ api: `${HOLDPOINT_URL}/v1/agents/shop/chat`, token }));
  } catch (error) {
    console.error(error.message);
    response.writeHead(502).end('Holdpoint gave no token. The log of server.mjs says why.');
  }
}

const server = createServer((request, response) => {
  if (request.method === 'POST' && request.url === '/session') void sendSession(request, response);
  else vite.middlewares(request, response);
});
const vite = await createVite({
  root: fileURLToPath(new URL('page', import.meta.url)),
  cacheDir: 'node_modules/.vite',
  server: { middlewareMode: true, hmr: { server } },
});
server.listen(Number(PORT), '127.0.0.1', () => {
  console.log(`The shop is ready at http://127.0.0.1:${server.address().port}`);
});
