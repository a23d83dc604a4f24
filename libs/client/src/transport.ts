import { HoldpointError, toErrorCode, type ErrorCode } from './error';

const REQUEST_TIMEOUT_MS = 30_000;
const UPLOAD_TIMEOUT_MS = 120_000;

/** A proxy in front of the API refuses with a status and no GraphQL body. */
const CODE_OF_STATUS: Partial<Record<number, ErrorCode>> = {
  401: 'UNAUTHENTICATED',
  413: 'INVALID',
  429: 'RATE_LIMITED',
  502: 'UNREACHABLE',
  503: 'UNAVAILABLE',
  504: 'UNREACHABLE',
};

/** As much of `fetch` as the client uses. */
export type Fetch = (
  url: URL,
  request: {
    method: 'GET' | 'POST';
    headers: Record<string, string>;
    body?: string | FormData;
    redirect: 'manual';
    signal: AbortSignal;
  },
) => Promise<ResponseHead & { text(): Promise<string>; body: { getReader(): ByteReader } | null }>;

interface ResponseHead {
  status: number;
  headers: { get(name: 'retry-after'): string | null | undefined };
}

interface ByteReader {
  read(): Promise<{ done?: boolean; value?: Uint8Array }>;
}

interface StreamRequest {
  accept?: string;
  lastEventId?: number;
  /** How long the server may send nothing before the connection counts as lost. */
  silenceMs: number;
  signal?: AbortSignal;
}

interface GraphqlResponse<Data> {
  data?: Data | null;
  errors?: { message: string; extensions?: Record<string, unknown> }[];
}

/** Sends one request, once. Whatever goes wrong becomes a `HoldpointError`. */
export class Transport {
  readonly #endpoint: URL;
  readonly #token: string;
  readonly #fetch: Fetch;

  constructor(url: string, token: string, fetch: Fetch) {
    this.#fetch = fetch;
    this.#endpoint = toEndpoint(url);
    // Checked here because fetch would quote a malformed token in its error.
    if (!/^[!-~]+$/.test(token)) {
      throw new HoldpointError(
        'INVALID',
        'The token is empty or has a character that no token has.',
      );
    }
    this.#token = token;
  }

  async send<Data>(query: string, variables: unknown): Promise<Data> {
    const { head, body } = await this.#post(this.#endpoint, JSON.stringify({ query, variables }));
    const answer = parseJson(body) as GraphqlResponse<Data> | null;
    const error = answer?.errors?.[0];
    if (error) {
      const { code, ...details } = error.extensions ?? {};
      throw toError(head, toErrorCode(code), error.message, details);
    }
    if (answer?.data) return answer.data;
    throw toStatusError(head, this.#endpoint, 'GraphQL result');
  }

  async upload<Data>(path: string, file: File): Promise<Data> {
    const url = new URL(path, this.#endpoint);
    const form = new FormData();
    form.set('file', file);
    const { head, body } = await this.#post(url, form);
    const answer = head.status === 201 && parseJson(body);
    if (!answer) throw readError(body, head, url, 'file');
    return answer as Data;
  }

  /** The text of a response, as it arrives. `path` is relative to the server's address. */
  async *stream(
    path: string,
    { accept = 'text/event-stream', lastEventId = 0, silenceMs, signal }: StreamRequest,
  ): AsyncGenerator<string, void> {
    const url = new URL(path, this.#endpoint);
    const connection = new AbortController();
    // Only a wait for the server is timed, so a slow consumer does not lose its connection.
    const withTimeout = async <Value>(wait: Promise<Value>): Promise<Value> => {
      const giveUp = () => connection.abort(new Error(`it sent nothing for ${silenceMs} ms`));
      const timer = setTimeout(giveUp, silenceMs);
      try {
        return await wait;
      } catch (cause) {
        throw this.#unreachable(cause);
      } finally {
        clearTimeout(timer);
      }
    };

    try {
      const response = await withTimeout(
        this.#fetch(url, {
          method: 'GET',
          headers: {
            accept,
            authorization: `Bearer ${this.#token}`,
            ...(lastEventId === 0 ? {} : { 'last-event-id': String(lastEventId) }),
          },
          redirect: 'manual',
          signal: signal ? AbortSignal.any([signal, connection.signal]) : connection.signal,
        }),
      );
      if (response.status >= 300)
        throw readError(await withTimeout(response.text()), response, url, 'events');
      const reader = response.body?.getReader();
      if (!reader) return;
      const decoder = new TextDecoder();
      for (;;) {
        const { done, value } = await withTimeout(reader.read());
        if (done) return;
        yield decoder.decode(value, { stream: true });
      }
    } finally {
      connection.abort();
    }
  }

  async #post(url: URL, body: string | FormData): Promise<{ head: ResponseHead; body: string }> {
    const isJson = typeof body === 'string';
    try {
      const response = await this.#fetch(url, {
        method: 'POST',
        headers: {
          ...(isJson && { 'content-type': 'application/json' }),
          authorization: `Bearer ${this.#token}`,
        },
        body,
        redirect: 'manual',
        signal: AbortSignal.timeout(isJson ? REQUEST_TIMEOUT_MS : UPLOAD_TIMEOUT_MS),
      });
      return { head: response, body: await response.text() };
    } catch (cause) {
      throw this.#unreachable(cause);
    }
  }

  #unreachable(cause: unknown): HoldpointError {
    const message = `No answer from ${this.#endpoint.origin}: ${describeRootCause(cause)}`;
    return new HoldpointError('UNREACHABLE', message, { cause });
  }
}

/** Refuses an address that no request could be sent to. */
export function toEndpoint(url: string): URL {
  const endpoint = URL.canParse(url) ? new URL(url) : undefined;
  if (!endpoint || !/^https?:$/.test(endpoint.protocol) || endpoint.username || endpoint.password) {
    throw new HoldpointError(
      'INVALID',
      'The server must be an http(s) URL without credentials, such as http://127.0.0.1:4000.',
    );
  }
  endpoint.pathname = endpoint.pathname.replace(/(\/graphql)?\/?$/, '/graphql');
  return endpoint;
}

function readError(body: string, head: ResponseHead, url: URL, expected: string): HoldpointError {
  const { error } = (parseJson(body) ?? {}) as { error?: { code?: unknown; message?: string } };
  if (error?.message) return toError(head, toErrorCode(error.code), error.message);
  return toStatusError(head, url, expected);
}

function toStatusError(head: ResponseHead, url: URL, expected: string): HoldpointError {
  const message = `${url.href} answered with HTTP ${head.status} and no ${expected}.`;
  return toError(head, CODE_OF_STATUS[head.status] ?? 'UNEXPECTED', message);
}

function toError(
  { headers }: ResponseHead,
  code: ErrorCode,
  message: string,
  details?: Record<string, unknown>,
): HoldpointError {
  return new HoldpointError(code, message, {
    details,
    retryAfterMs: toWaitMs(headers.get('retry-after') ?? ''),
  });
}

/** The API sends seconds. A proxy may send a date. */
function toWaitMs(retryAfter: string): number | undefined {
  if (/^\d+$/.test(retryAfter)) return Number(retryAfter) * 1000;
  const waitMs = Date.parse(retryAfter) - Date.now();
  return waitMs > 0 ? waitMs : undefined;
}

function parseJson(body: string): unknown {
  try {
    return JSON.parse(body);
  } catch {
    return null;
  }
}

/** Node's fetch says only "fetch failed", and keeps the reason further down. */
function describeRootCause(error: unknown): string {
  if (error instanceof AggregateError) return describeRootCause(error.errors[0]);
  if (!(error instanceof Error)) return String(error);
  return error.cause ? describeRootCause(error.cause) : error.message;
}
