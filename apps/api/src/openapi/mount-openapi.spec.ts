import { fastify } from 'fastify';
import { mountOpenApi } from './mount-openapi';

test('a route under /v1 cannot be added without being described', () => {
  const server = fastify();
  mountOpenApi(server);

  server.get('/health', () => 'ok');
  expect(() => server.get('/v1/new', () => 'ok')).toThrow('GET /v1/new is not described');
});
