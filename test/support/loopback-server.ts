import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';

export interface LoopbackServer {
  url: string;
  /** Also breaks the connections that are still open. */
  close(): Promise<void>;
}

/** Serves on a free port, and hands over each request once its body has arrived. */
export async function serveOnLoopback(
  handle: (request: IncomingMessage, body: string, response: ServerResponse) => Promise<void>,
): Promise<LoopbackServer> {
  const server = createServer({ keepAliveTimeout: 60_000 }, (request, response) => {
    const chunks: Buffer[] = [];
    request.on('data', (chunk: Buffer) => chunks.push(chunk));
    request.on('end', () => {
      handle(request, Buffer.concat(chunks).toString(), response).catch((error: unknown) => {
        // 400, so that a mistake in a test is neither retried nor taken for a call in doubt.
        if (!response.headersSent) response.writeHead(400);
        response.end(JSON.stringify({ error: { code: 'test_bug', message: String(error) } }));
      });
    });
  });
  await once(server.listen({ port: 0, host: '127.0.0.1', backlog: 4096 }), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    async close() {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
}

/** An answer given exactly as described. A body that is not text is sent as JSON. */
export interface RawReply {
  status: number;
  headers?: Record<string, string | string[]>;
  body?: unknown;
}

export function sendReply(response: ServerResponse, { status, headers, body }: RawReply): void {
  const isText = typeof body === 'string';
  response.writeHead(status, {
    'content-type': isText ? 'text/plain' : 'application/json',
    ...headers,
  });
  response.end(isText ? body : JSON.stringify(body));
}
