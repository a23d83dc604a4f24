/** An agent file on the given test servers. Each tool takes any arguments, and is named by its path. */
export function agentFile(
  name: string,
  servers: { model: { baseUrl: string }; tools?: { url: string } },
  tools: Record<string, object> = {},
  more: { executor?: object; [key: string]: unknown } = {},
): string {
  const httpTool = (tool: string, keys: object) => ({
    type: 'http',
    url: `${servers.tools?.url}/${tool}`,
    description: `The ${tool} tool`,
    ...keys,
  });
  return JSON.stringify({
    name,
    prompt: 'You help customers.',
    tools: Object.fromEntries(
      Object.entries(tools).map(([tool, keys]) => [
        tool,
        'type' in keys ? keys : httpTool(tool, keys),
      ]),
    ),
    ...more,
    executor: {
      model: 'test-model',
      api: 'openai-chat',
      auth: { type: 'api_key', api_key: 'test-model-key', base_url: servers.model.baseUrl },
      ...more.executor,
    },
  });
}
