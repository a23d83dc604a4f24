import { delimiter } from 'node:path';
import { Environment } from './environment';
import { loadSettings, readGivenSettings } from './settings';

const required = {
  DATABASE_URL: 'postgres://localhost/holdpoint',
  REDIS_URL: 'redis://localhost',
  HOLDPOINT_SECRET_KEY: 'k'.repeat(32),
};

const load = (variables = {}) => loadSettings(new Environment({ ...required, ...variables }));

test('an empty setting takes its default, and port 0 is kept', () => {
  expect(load({ HOST: '', PORT: '0', HOLDPOINT_LEASE_MS: '' })).toMatchObject({
    host: '127.0.0.1',
    port: 0,
    rateLimit: 500,
    leaseMs: 5000,
  });
});

test("a prefixed setting wins, even when empty, over the product's own", () => {
  const environment = new Environment({
    ...required,
    PORT: '3000',
    HOLDPOINT_PORT: '',
    HOLDPOINT_DATABASE_URL: '',
    HOLDPOINT_REDIS_URL: 'redis://queue',
  });
  const settings = readGivenSettings(environment);

  expect(settings).toMatchObject({ port: 4000, databaseUrl: undefined, redisUrl: 'redis://queue' });
  expect(settings.variable('DATABASE_URL')).toBe(required.DATABASE_URL);
});

test('HOLDPOINT_AGENTS lists paths, which become absolute', () => {
  const { agentPaths } = load({ HOLDPOINT_AGENTS: ['.', __dirname].join(delimiter) });

  expect(agentPaths).toEqual([process.cwd(), __dirname]);
});

test("a variable's name never reaches the properties of objects", () => {
  expect(load().variable('constructor')).toBeUndefined();
});

test('single sign-on needs all three settings, and HTTPS except on loopback', () => {
  const client = { HOLDPOINT_OIDC_CLIENT_ID: 'holdpoint', HOLDPOINT_OIDC_CLIENT_SECRET: 'hunter2' };
  const withIssuer = (issuer: string) => load({ ...client, HOLDPOINT_OIDC_ISSUER: issuer }).oidc;

  expect(withIssuer('https://id.example.com/staff')?.issuer).toBe('https://id.example.com/staff');
  expect(() => withIssuer('http://id.example.com')).toThrow('https://');
  expect(() => withIssuer('')).toThrow('needs all of');
});

test.each([
  ['DATABASE_URL', ''],
  ['DATABASE_URL', 'mysql://user:hunter2@localhost/db'],
  ['REDIS_URL', 'redis://:hunter2#@localhost'],
  ['HOLDPOINT_SECRET_KEY', 'hunter2'],
  ['HOLDPOINT_PREVIOUS_SECRET_KEYS', `${'k'.repeat(32)},hunter2`],
  ['HOST', 'http://localhost'],
  ['HOLDPOINT_METRICS_TOKEN', 'hunter2 and more'],
  ['HOLDPOINT_TRUSTED_PROXIES', 'proxy.internal'],
  ['HOLDPOINT_TRUSTED_PROXIES', '0.0.0.0/0'],
  ['HOLDPOINT_CORS_ORIGINS', '*'],
  ['HOLDPOINT_CORS_ORIGINS', 'https://*.example.com'],
  ['HOLDPOINT_CORS_ORIGINS', 'https://app.example.com/chat'],
  ['PORT', '65536'],
  ['PORT', '1e3'],
  ['HOLDPOINT_CONCURRENCY', '0'],
  ['HOLDPOINT_LEASE_MS', '5s'],
  ['HOLDPOINT_LOG_LEVEL', 'loud'],
  ['HOLDPOINT_AGENTS', 'no-such-folder'],
])('%s=%s is refused by name, and no secret is repeated', (name, value) => {
  expect(() => load({ [name]: value })).toThrow(name);
  expect(() => load({ [name]: value })).not.toThrow('hunter2');
});

test('traces are off until an endpoint or the exporter is named, and can be switched off again', () => {
  const endpoint = { OTEL_EXPORTER_OTLP_ENDPOINT: 'http://localhost:4318' };

  expect(load({ OTEL_SERVICE_NAME: 'shop' }).tracing).toBeUndefined();
  expect(load(endpoint).tracing).toEqual({ protocol: 'http/protobuf' });
  expect(load({ OTEL_TRACES_EXPORTER: 'otlp' }).tracing).toBeDefined();
  expect(load({ ...endpoint, OTEL_SDK_DISABLED: 'true' }).tracing).toBeUndefined();
  expect(load({ ...endpoint, OTEL_TRACES_EXPORTER: 'none' }).tracing).toBeUndefined();
  expect(() => load({ ...endpoint, OTEL_EXPORTER_OTLP_PROTOCOL: 'grpc' })).toThrow(
    'OTEL_EXPORTER_OTLP_PROTOCOL must be one of http/protobuf, http/json.',
  );
});

test('a previous key may hold a comma, after a backslash', () => {
  const [first, second] = ['a'.repeat(32), 'b'.repeat(32)];
  const given = { ...required, HOLDPOINT_PREVIOUS_SECRET_KEYS: `${first}\\,x, ${second}` };
  expect(loadSettings(new Environment(given)).previousSecretKeys).toEqual([`${first},x`, second]);
});
