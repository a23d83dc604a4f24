import type { IncomingHttpHeaders } from 'node:http';
import { LIMITS } from '@holdpoint/core';
import type { Network } from '../network/network';
import type { Dispatcher } from 'undici';

export interface HttpRequest {
  network: Network;
  url: URL;
  method: string;
  headers: Record<string, string>;
  body?: string;
}

export interface HttpResponse {
  kind: 'answered';
  status: number;
  headers: IncomingHttpHeaders;
  body: Buffer;
  ending: 'whole' | 'too_long' | 'broken';
}

export type Exchange =
  | HttpResponse
  /** `unsent`: not one byte was written. The cause is `timeout` or an error's code. */
  | { kind: 'unsent' | 'unanswered'; cause: string };

// A request that meets a socket just as the server closes it is in doubt. So idle sockets are
// dropped before any common server would (2 s and up), whatever time it advertises.
export const TOOL_POOL = { keepAliveTimeout: 1000, keepAliveMaxTimeout: 1000 };

/**
 * Sends a request at most once, and says how far it got. It uses `dispatch` because only that
 * tells the moment of writing, so "never left" is observed and not guessed from an error's code.
 */
export function sendOnce(request: HttpRequest, timeoutMs: number): Promise<Exchange> {
  return new Promise((resolve) => {
    let sent: Dispatcher.DispatchController | undefined;
    let head: Pick<HttpResponse, 'status' | 'headers'> | undefined;
    let isOver = false;
    let bytes = 0;
    const chunks: Buffer[] = [];
    const timer = setTimeout(() => end('broken', 'timeout'), timeoutMs);

    function end(ending: HttpResponse['ending'], cause = '') {
      if (isOver) return;
      isOver = true;
      clearTimeout(timer);
      if (head) resolve({ kind: 'answered', ...head, body: Buffer.concat(chunks), ending });
      else resolve({ kind: sent ? 'unanswered' : 'unsent', cause });
      if (ending !== 'whole') sent?.abort(new Error('Given up'));
    }

    const { network, url, method, headers, body } = request;
    const path = url.pathname + url.search;
    network.dispatcher(TOOL_POOL).dispatch(
      { origin: url.origin, path, method, headers, body, headersTimeout: 0, bodyTimeout: 0 },
      {
        onRequestStart(controller) {
          // Neither a connection that opens after the time-out nor undici's own retry may write.
          if (isOver || sent) controller.abort(new Error('Not sent again'));
          else sent = controller;
        },
        onResponseStart(_controller, status, received) {
          if (status >= 200) head = { status, headers: received };
        },
        onResponseData(_controller, chunk) {
          chunks.push(chunk);
          bytes += chunk.length;
          if (bytes > LIMITS.toolResultBytes) end('too_long');
        },
        onResponseEnd: () => end('whole'),
        onResponseError(_controller, error: Error & { code?: string }) {
          end('broken', error.code ?? error.name);
        },
      },
    );
  });
}
