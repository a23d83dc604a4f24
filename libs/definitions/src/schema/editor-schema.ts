import { z } from 'zod';
import { agentSchema } from './agent';
import { agentTool } from './tool';

/** The JSON Schema of an agent file. It knows the keys and their types; `validate` checks more. */
export function editorSchema(): z.core.JSONSchema.BaseSchema {
  const agentKeys = Object.fromEntries(
    Object.keys(agentSchema.shape).map((key) => [key, { $ref: `#/properties/${key}` }]),
  );
  return z.toJSONSchema(agentSchema.meta({ title: 'Holdpoint agent' }), {
    io: 'input',
    target: 'draft-7',
    // The loader checks an inline agent in a step of its own, so zod's schema leaves it open.
    override: ({ zodSchema, jsonSchema }) => {
      if (!Object.is(zodSchema, agentTool)) return;
      const inline = {
        type: 'object',
        properties: agentKeys,
        additionalProperties: false,
      } as const;
      const agent = { anyOf: [{ type: 'string' } as const, inline] };
      Object.assign(jsonSchema, inline, {
        properties: { ...agentKeys, ...jsonSchema.properties, agent },
      });
    },
  });
}
