import type { RunEvent } from '@holdpoint/contract';
import type { TadaDocumentNode } from 'gql.tada';
import { retry } from './backoff';
import type { ErrorCode } from './error';
import { type Exact, toText } from './graphql';
import { resumeEvents, type EventOptions } from './resume-events';
import type { Transport } from './transport';

/** The server is there and will recover. A wrong address, in contrast, should fail at once. */
export const BUSY: ErrorCode[] = ['UNAVAILABLE', 'RATE_LIMITED'];
export const BUSY_OR_UNREACHABLE: ErrorCode[] = [...BUSY, 'UNREACHABLE'];

/** Says which requests are sent again, and for how long. `Transport` sends each once. */
export class Requests {
  constructor(
    private readonly transport: Transport,
    private readonly retryForMs: number,
    private readonly silenceMs: number,
  ) {}

  query<Data, Variables, Given extends Variables>(
    operation: TadaDocumentNode<Data, Variables>,
    variables: Given & Exact<Given, Variables>,
    retryOn = BUSY,
    signal?: AbortSignal,
  ): Promise<Data> {
    const policy = { on: retryOn, forMs: this.retryForMs, signal };
    return retry(() => this.transport.send<Data>(toText(operation), variables), policy);
  }

  /** By default, a mutation is sent again only if the server refused it without looking at it. */
  async mutate<Payload, Input, Given extends Input>(
    operation: TadaDocumentNode<{ payload: Payload }, { input: Input }>,
    input: Given & Exact<Given, Input>,
    retryOn: ErrorCode[] = ['RATE_LIMITED'],
  ): Promise<Payload> {
    const send = () => this.transport.send<{ payload: Payload }>(toText(operation), { input });
    return (await retry(send, { on: retryOn, forMs: this.retryForMs })).payload;
  }

  upload<Data>(path: string, file: File): Promise<Data> {
    const policy = { on: BUSY, forMs: this.retryForMs };
    return retry(() => this.transport.upload<Data>(path, file), policy);
  }

  download(path: string): AsyncGenerator<string, void> {
    return this.transport.stream(path, { accept: '*/*', silenceMs: this.silenceMs });
  }

  streamEvents(
    path: string,
    isFinished: () => Promise<boolean>,
    { after = 0, signal }: EventOptions,
  ): AsyncGenerator<RunEvent, void> {
    const connect = (lastEventId: number) =>
      this.transport.stream(path, { lastEventId, silenceMs: this.silenceMs, signal });
    const policy = { on: BUSY_OR_UNREACHABLE, forMs: this.retryForMs, signal };
    return resumeEvents({ connect, isFinished }, after, policy);
  }
}
