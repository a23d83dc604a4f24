import { retrying } from './backoff';
import type { ErrorCode } from './error';
import type { Operation } from './operations';
import { resumeEvents, type EventOptions } from './resume-events';
import type { RunEvent } from '@holdpoint/contract';
import type { Transport } from './transport';

/** The server is there and will recover. A wrong address, in contrast, should fail at once. */
const BUSY: ErrorCode[] = ['UNAVAILABLE', 'RATE_LIMITED'];
export const BUSY_OR_AWAY: ErrorCode[] = [...BUSY, 'UNREACHABLE'];

/** Says which requests are sent again, and for how long. `Transport` sends each once. */
export class Requests {
  constructor(
    private readonly transport: Transport,
    private readonly retryForMs: number,
    private readonly silenceMs: number,
  ) {}

  send<Variables, Data>(
    operation: Operation<Variables, Data>,
    variables: Variables,
    retryOn = BUSY,
    signal?: AbortSignal,
  ): Promise<Data> {
    const policy = { on: retryOn, forMs: this.retryForMs, signal };
    return retrying(() => this.transport.send(operation, variables), policy);
  }

  upload<Data>(path: string, file: File): Promise<Data> {
    const policy = { on: BUSY, forMs: this.retryForMs };
    return retrying(() => this.transport.upload<Data>(path, file), policy);
  }

  download(path: string): AsyncGenerator<string, void> {
    return this.transport.stream(path, { accept: '*/*', silenceMs: this.silenceMs });
  }

  events(
    path: string,
    isFinished: () => Promise<boolean>,
    { after = 0, signal }: EventOptions,
  ): AsyncGenerator<RunEvent, void> {
    const connect = (lastEventId: number) =>
      this.transport.stream(path, { lastEventId, silenceMs: this.silenceMs, signal });
    const policy = { on: BUSY_OR_AWAY, forMs: this.retryForMs, signal };
    return resumeEvents({ connect, isFinished }, after, policy);
  }
}
