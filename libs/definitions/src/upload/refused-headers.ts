import type { ToolDefinition } from '@holdpoint/core';
import { placeIn, type Source } from '../loading';
import type { Problem } from '../problems';

/** Servers and proxies route by these, and some read "_" as "-". Host lists see only the URL. */
const ROUTING =
  /^(host|forwarded|x-forwarded-.+|x-(original-)?host|x-(http-)?host-override|x-(original|rewrite)-ur[il])$/i;

export function routingHeadersIn(tool: ToolDefinition, source: Source): Problem[] {
  const target = tool.type === 'mcp' ? tool.server : tool;
  return Object.keys('headers' in target ? target.headers : {})
    .filter((name) => ROUTING.test(name.replaceAll('_', '-')))
    .map((name) => ({
      ...placeIn(source, 'headers', name),
      message: `tool "${tool.name}" sets the header "${name}", and only the URL may say where an uploaded agent's request goes`,
    }));
}
