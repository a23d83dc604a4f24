import { Controller, Get } from '@nestjs/common';
import { z } from 'zod';
import { Requires } from '../access/requires';
import { Problem } from './answers';
import { type Operation, OPERATIONS } from './operations';

const UPLOAD = { 'multipart/form-data': { schema: schemaOf(z.object({ file: z.file() })) } };
const NOT_JSON = {
  stream: { 'text/event-stream': { schema: { type: 'string' } } },
  file: { '*/*': { schema: schemaOf(z.file()) } },
};

@Controller('v1')
export class OpenApiController {
  private document: object | undefined;

  @Get('openapi.json')
  @Requires('nothing')
  describe(): object {
    return (this.document ??= documentOf(OPERATIONS));
  }
}

function documentOf(operations: Record<string, Operation>): object {
  const paths: Record<string, object> = {};
  for (const [operationId, operation] of Object.entries(operations)) {
    const { path, method } = operation;
    paths[path] = { ...paths[path], [method]: { operationId, ...describe(operation) } };
  }
  return {
    openapi: '3.1.0',
    info: { title: 'Holdpoint', version: '1' },
    security: [{ token: [] }],
    components: { securitySchemes: { token: { type: 'http', scheme: 'bearer' } } },
    paths,
  };
}

function describe(operation: Operation): object {
  const { summary, body, status = 200, answer, isPublic } = operation;
  return {
    summary,
    security: isPublic && [],
    parameters: parametersOf(operation),
    requestBody: body && { required: true, content: body === 'file' ? UPLOAD : json(body) },
    responses: {
      [status]: {
        description: 'Success',
        content: typeof answer === 'string' ? NOT_JSON[answer] : json(answer),
      },
      ...(operation.noContent && { 204: { description: operation.noContent } }),
      default: { description: 'A refusal or a failure', content: json(Problem) },
    },
  };
}

function parametersOf({ path, query, header }: Operation): object[] {
  const schema = { type: 'string' };
  const inPath = path.match(/(?<={)\w+/g) ?? [];
  const inQuery = Object.entries(query ? (schemaOf(query).properties ?? {}) : {});
  return [
    ...inPath.map((name) => ({ name, in: 'path', required: true, schema })),
    ...inQuery.map(([name, own]) => ({ name, in: 'query', schema: own })),
    ...(header ? [{ name: header, in: 'header', schema }] : []),
  ];
}

function json(shape: z.ZodType): object {
  return { 'application/json': { schema: schemaOf(shape) } };
}

/** A cycle would need a `$ref`, which would be looked up from the root of the whole document. */
function schemaOf(shape: z.ZodType) {
  return z.toJSONSchema(shape, { io: 'input', cycles: 'throw' });
}
