import { type ToolDefinition, toToolTarget } from '@holdpoint/core';
import { getPlace, type Source } from '../loading';
import type { Problem } from '../problems';

const NO_CODE = 'an uploaded agent cannot run code on the server';

export const HOOKS_REFUSAL = `"hooks" are refused: ${NO_CODE}`;

export const MODULE_REFUSAL = `is code, and ${NO_CODE}. Put it in HOLDPOINT_AGENTS, or write it in YAML`;

/** Servers and proxies route by these, and some read "_" as "-". Host lists see only the URL. */
const ROUTING_HEADER =
  /^(host|forwarded|x-forwarded-.+|x-(original-)?host|x-(http-)?host-override|x-(original|rewrite)-ur[il])$/i;

/** Why an organization may not publish this tool. Empty if it may. */
export function validateUploadedTool(tool: ToolDefinition, source: Source): Problem[] {
  const refusal = (reason: string, ...keys: string[]) => ({
    ...getPlace(source, ...keys),
    message: `tool "${tool.name}" ${reason}`,
  });
  const target = toToolTarget(tool);
  switch (target.transport) {
    case 'module':
      return [refusal(`is a function, and ${NO_CODE}. Use a tool of type http`, 'type')];
    case 'stdio':
      return [
        refusal(`is a stdio MCP server, and ${NO_CODE}. Use a server with a "url"`, 'command'),
      ];
    case 'http':
      return Object.keys(target.headers)
        .filter((name) => ROUTING_HEADER.test(name.replaceAll('_', '-')))
        .map((name) =>
          refusal(
            `sets the header "${name}", and only the URL may say where an uploaded agent's request goes`,
            'headers',
            name,
          ),
        );
    case 'none':
      return [];
  }
}
