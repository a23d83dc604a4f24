import type { McpToolDefinition, ToolDefinition } from '@holdpoint/core';
import type { ToolKeys } from './schema/tool';

const DEFAULT_TIMEOUT_MS = 5 * 60_000;

const QUESTION = {
  properties: { question: { type: 'string', description: 'What to ask the person.' } },
  required: ['question'],
};

/** The keys that every tool takes, but that mean nothing for some. */
export const IDLE_KEYS: Record<ToolDefinition['type'], string[]> = {
  http: [],
  function: [],
  mcp: ['parameters'],
  agent: ['parameters', 'effect', 'on_doubt', 'timeout'],
  human: ['effect', 'on_doubt', 'repeat', 'timeout'],
};

export function toToolDefinition(
  name: string,
  tool: Exclude<ToolKeys, { type: 'agent' }>,
): ToolDefinition {
  const { description, effect } = tool;
  const unstated = tool.type === 'human' ? QUESTION : { properties: {} };
  const parameters = { type: 'object', ...(tool.parameters ?? unstated) };
  const offered = { name, description, parameters };
  const attempted = {
    onDoubt: tool.on_doubt ?? 'ask',
    ...(tool.repeat && { repeat: tool.repeat }),
    timeoutMs: tool.timeout ?? DEFAULT_TIMEOUT_MS,
  };
  switch (tool.type) {
    case 'http': {
      const { type, method, url, headers } = tool;
      const usual = method === 'GET' ? 'read' : 'write';
      return { ...offered, ...attempted, effect: effect ?? usual, type, method, url, headers };
    }
    case 'function': {
      if (tool.runtime === 'client') return { ...offered, type: 'human' };
      const code = {
        ...(tool.module !== undefined && { module: tool.module }),
        export: tool.export ?? name,
      };
      return { ...offered, ...attempted, effect: effect ?? 'write', type: 'function', ...code };
    }
    case 'mcp': {
      const choices = { ...(tool.tools && { allowed: tool.tools }), ...(effect && { effect }) };
      return {
        name,
        description,
        ...attempted,
        type: 'mcp',
        server: toMcpServer(tool),
        ...choices,
      };
    }
    case 'human':
      return { ...offered, type: 'human' };
  }
}

function toMcpServer(tool: Extract<ToolKeys, { type: 'mcp' }>): McpToolDefinition['server'] {
  const { url, headers = {}, command = '', args = [], env = {} } = tool;
  return url === undefined
    ? { transport: 'stdio', command, args, env }
    : { transport: 'http', url, headers };
}
