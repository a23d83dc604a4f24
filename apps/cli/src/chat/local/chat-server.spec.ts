import { loadLocalSettings } from '@holdpoint/config';
import { OWN_SERVER } from './chat-server';

afterEach(() => jest.restoreAllMocks());

test('a chat uses none of the servers that the environment names', () => {
  jest.replaceProperty(process, 'env', {
    DATABASE_URL: 'postgres://db.example.com/product',
    HOLDPOINT_HEARTBEAT_DATABASE_URL: 'postgres://db.example.com/holdpoint',
    HOLDPOINT_REDIS_URL: 'redis://redis.example.com',
  });
  const { databaseUrl, heartbeatDatabaseUrl, redisUrl } = loadLocalSettings(OWN_SERVER);
  expect([databaseUrl, heartbeatDatabaseUrl, redisUrl]).toEqual([undefined, undefined, undefined]);
});
