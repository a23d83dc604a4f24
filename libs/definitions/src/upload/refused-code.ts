import type { ToolDefinition } from '@holdpoint/core';
import { placeIn, type Source } from '../loading';
import type { Problem } from '../problems';

const NO_CODE = 'an uploaded agent cannot run code on the server';

export const HOOKS_REFUSAL = `"hooks" are refused: ${NO_CODE}`;

export const MODULE_REFUSAL = `is code, and ${NO_CODE}. Put it in HOLDPOINT_AGENTS, or write it in YAML`;

export function codeInTool(tool: ToolDefinition, source: Source): Problem[] {
  const refusal = (key: string, what: string, instead: string) => [
    {
      ...placeIn(source, key),
      message: `tool "${tool.name}" is ${what}, and ${NO_CODE}. Use ${instead}`,
    },
  ];
  switch (tool.type) {
    case 'function':
      return refusal('type', 'a function', 'a tool of type http');
    case 'mcp':
      return tool.server.transport === 'http'
        ? []
        : refusal('command', 'a stdio MCP server', 'a server with a "url"');
    case 'http':
    case 'agent':
    case 'human':
      return [];
  }
}
