// A process of its own, because Jest cannot load this ES module.
import { once } from 'node:events';
import { createServer } from 'node:http';
import Provider from 'oidc-provider';

const [clientId, clientSecret, callbackUrl] = process.argv.slice(2);
const server = createServer();
await once(server.listen(0, '127.0.0.1'), 'listening');
const issuer = `http://127.0.0.1:${server.address().port}`;

const provider = new Provider(issuer, {
  clients: [{ client_id: clientId, client_secret: clientSecret, redirect_uris: [callbackUrl] }],
  claims: { email: ['email', 'email_verified'] },
  pkce: { required: () => true },
  features: { devInteractions: { enabled: false } },
  findAccount: (_context, email) => ({
    accountId: email,
    claims: () => ({ sub: email, email, email_verified: !email.startsWith('unverified') }),
  }),
});

/** Stands in for the login form: whoever asks is the account that `?as=` names. */
async function logIn(request, response) {
  const accountId = new URL(request.url, issuer).searchParams.get('as');
  const grant = new provider.Grant({ accountId, clientId });
  grant.addOIDCScope('openid email');
  const consent = { grantId: await grant.save() };
  await provider.interactionFinished(request, response, { login: { accountId }, consent });
}

const answer = provider.callback();
server.on('request', (request, response) => {
  void (request.url.startsWith('/interaction/') ? logIn : answer)(request, response);
});
process.on('disconnect', () => process.exit());
process.send(issuer);
