import type { IncomingHttpHeaders, ServerResponse } from 'node:http';
import { type RawReply, sendReply, serveOnLoopback } from './loopback-server';

export interface ToolServerCall {
  method: string;
  /** As it was sent, without the query. */
  path: string;
  query: URLSearchParams;
  headers: IncomingHttpHeaders;
  /** Parsed, where it is JSON. */
  body: ReturnType<typeof JSON.parse>;
  raw: string;
}

/**
 * What a handler returns (or resolves to) is the body of a 200, unless it comes from `reply`,
 * `hang` or `breakConnection`. A handler that has begun the response itself also ends it.
 */
export type ToolHandler = (call: ToolServerCall, response: ServerResponse) => unknown;

export interface ToolServer {
  /** With no slash at the end. */
  url: string;
  /** In order of arrival, recorded before the handler runs. */
  calls: ToolServerCall[];
  callsTo(name: string): ToolServerCall[];
  close(): Promise<void>;
}

class Conduct {
  constructor(readonly perform: (response: ServerResponse) => void) {}
}

export const reply = (status: number, body?: unknown, headers?: RawReply['headers']) =>
  new Conduct((response) => sendReply(response, { status, body, headers }));

export const hang = () => new Conduct(() => undefined);

export const breakConnection = () => new Conduct((response) => response.destroy());

const nameOf = (path: string) => path.split('/')[1] ?? '';

function parsed(raw: string): unknown {
  try {
    return JSON.parse(raw);
  } catch {
    return raw || undefined;
  }
}

/** Handlers are named by the path's first segment: `orders` serves /orders and /orders/7. */
export async function startToolServer(
  handlers: Record<string, ToolHandler>,
  { record = true } = {},
): Promise<ToolServer> {
  const calls: ToolServerCall[] = [];
  const server = await serveOnLoopback(
    async ({ method = '', url = '', headers }, raw, response) => {
      const [path = '', ...search] = url.split('?');
      const query = new URLSearchParams(search.join('?'));
      const call = { method, path, query, headers, body: parsed(raw), raw };
      if (record) calls.push(call);

      const handler = handlers[nameOf(path)] ?? (() => reply(404, 'Not found'));
      const result = await handler(call, response);
      if (result instanceof Conduct) result.perform(response);
      else if (!response.headersSent) sendReply(response, { status: 200, body: result });
    },
  );
  return { ...server, calls, callsTo: (name) => calls.filter(({ path }) => nameOf(path) === name) };
}
