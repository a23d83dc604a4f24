import type { IncomingMessage } from 'node:http';
import { text } from 'node:stream/consumers';
import type { Fetch } from '@holdpoint/client';

/** Node's own fetch first compiles its HTTP parser, which costs more than the rest of a command. */
export const lightFetch: Fetch = async (url, { method, headers, body, signal }) => {
  const { request } = await (url.protocol === 'https:'
    ? import('node:https')
    : import('node:http'));
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    request(url, { method, headers, signal }, resolve).on('error', reject).end(body);
  });
  const getReader = () => {
    const chunks: AsyncIterator<Uint8Array, undefined> = response[Symbol.asyncIterator]();
    return { read: () => chunks.next() };
  };
  return {
    status: response.statusCode ?? 0,
    headers: { get: (name) => response.headers[name] },
    text: () => text(response),
    body: { getReader },
  };
};
