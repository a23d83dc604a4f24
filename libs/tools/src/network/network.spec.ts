import { reply, startToolServer, type ToolServer } from '../../../../test/support/tool-server';
import { createGuardedNetwork, OPEN_NETWORK, type Network } from './network';

let listed: ToolServer;
let unlisted: ToolServer;
let network: Network;

const fetchThrough = (network, url) => fetch(url, { dispatcher: network.dispatcher() });

const BLOCKED = { cause: { code: 'EBLOCKED' } };
const hostOf = ({ url }: ToolServer) => new URL(url).host;

beforeEach(async () => {
  unlisted = await startToolServer({ here: () => 'unlisted' });
  listed = await startToolServer({
    here: () => 'listed',
    moved: () => reply(307, '', { location: '/here' }),
    away: () => reply(307, '', { location: `${unlisted.url}/here` }),
  });
  network = createGuardedNetwork([hostOf(listed)]);
});
afterEach(() => Promise.all([listed.close(), unlisted.close()]));

const read = async (network: Network, url: string) => (await fetchThrough(network, url)).text();

test.each(['127.0.0.1', '2130706433', '0x7f.1', '0177.0.0.1', '[::ffff:127.0.0.1]', 'localhost'])(
  'a private server called %s is not reached',
  async (host) => {
    const origin = unlisted.url.replace('127.0.0.1', host);
    const request = { origin, path: '/here', method: 'GET' };

    await expect(fetchThrough(network, `${origin}/here`)).rejects.toMatchObject(BLOCKED);
    await expect(network.dispatcher().request(request)).rejects.toMatchObject(BLOCKED.cause);
    await expect(fetchThrough(network, origin.replace('http', 'https'))).rejects.toMatchObject(
      BLOCKED,
    );
    expect(unlisted.calls).toEqual([]);
  },
);

test('a listed address is reached, also by a name that resolves to it', async () => {
  expect(await read(network, `${listed.url}/here`)).toBe('listed');
  expect(await read(network, `${listed.url.replace('127.0.0.1', 'localhost')}/here`)).toBe(
    'listed',
  );
});

test('a redirect is checked like a first request', async () => {
  expect(await read(network, `${listed.url}/moved`)).toBe('listed');
  await expect(fetchThrough(network, `${listed.url}/away`)).rejects.toMatchObject(BLOCKED);
  expect(unlisted.calls).toEqual([]);
  expect(await read(OPEN_NETWORK, `${listed.url}/away`)).toBe('unlisted');
});

test('the same options share a pool, but never between networks', () => {
  const options = { keepAliveTimeout: 1000 };
  expect(network.dispatcher(options)).toBe(network.dispatcher(options));
  expect(network.dispatcher(options)).not.toBe(OPEN_NETWORK.dispatcher(options));
});
