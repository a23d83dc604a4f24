import type { FastifyInstance, RouteOptions } from 'fastify';
import { z } from 'zod';
import type { Operation } from './operation';

const PATH_PARAMETER = /:(\w+)/g;

const Problem = z.object({ error: z.object({ code: z.string(), message: z.string() }) });

const UPLOAD = { 'multipart/form-data': { schema: toJsonSchema(z.object({ file: z.file() })) } };
const NOT_JSON = {
  stream: { 'text/event-stream': { schema: { type: 'string' } } },
  file: { '*/*': { schema: toJsonSchema(z.file()) } },
};

interface Route extends Operation {
  method: string;
  url: string;
  isPublic: boolean;
}

/** Serves a page of all routes under /v1 that are added after it. One without an operation throws. */
export function mountOpenApi(fastify: FastifyInstance): void {
  const routes: Route[] = [];
  fastify.addHook('onRoute', (route) => {
    if (route.url.startsWith('/v1/') && route.method !== 'HEAD') routes.push(toRoute(route));
  });

  let document: object | undefined;
  const operation = { id: 'describeApi', summary: 'This document', response: z.looseObject({}) };
  void fastify.register((scope, _options, done) => {
    scope.get(
      '/v1/openapi.json',
      { config: { access: 'nothing' }, schema: { operation } },
      () => (document ??= describeApi(routes)),
    );
    done();
  });
}

function toRoute({ method, url, schema, config }: RouteOptions): Route {
  if (!schema?.operation) {
    throw new Error(`${String(method)} ${url} is not described. Give it an @Operation().`);
  }
  const isPublic = config?.access === 'nothing';
  return { ...schema.operation, method: String(method).toLowerCase(), url, isPublic };
}

function describeApi(routes: Route[]): object {
  const paths: Record<string, object> = {};
  for (const route of routes) {
    const path = route.url.replace(PATH_PARAMETER, '{$1}');
    paths[path] = { ...paths[path], [route.method]: describeRoute(route) };
  }
  return {
    openapi: '3.1.0',
    info: { title: 'Holdpoint', version: '1' },
    security: [{ token: [] }],
    components: { securitySchemes: { token: { type: 'http', scheme: 'bearer' } } },
    paths,
  };
}

function describeRoute(route: Route): object {
  const { id, summary, body, status = 200, response, noContent, isPublic } = route;
  return {
    operationId: id,
    summary,
    ...(isPublic && { security: [] }),
    parameters: describeParameters(route),
    requestBody: body && { required: true, content: body === 'file' ? UPLOAD : toContent(body) },
    responses: {
      [status]: {
        description: 'Success',
        content: typeof response === 'string' ? NOT_JSON[response] : toContent(response),
      },
      ...(noContent && { 204: { description: noContent } }),
      default: { description: 'A refusal or a failure', content: toContent(Problem) },
    },
  };
}

function describeParameters({ url, query, header }: Route): object[] {
  const schema = { type: 'string' };
  const inPath = [...url.matchAll(PATH_PARAMETER)];
  const inQuery = Object.entries(query ? (toJsonSchema(query).properties ?? {}) : {});
  return [
    ...inPath.map(([, name]) => ({ name, in: 'path', required: true, schema })),
    ...inQuery.map(([name, own]) => ({ name, in: 'query', schema: own })),
    ...(header ? [{ name: header, in: 'header', schema }] : []),
  ];
}

function toContent(schema: z.ZodType): object {
  return { 'application/json': { schema: toJsonSchema(schema) } };
}

/** A cycle would need a `$ref`, which would be looked up from the root of the whole document. */
function toJsonSchema(schema: z.ZodType) {
  return z.toJSONSchema(schema, { io: 'input', cycles: 'throw' });
}
