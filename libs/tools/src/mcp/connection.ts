import { isDeepStrictEqual } from 'node:util';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import {
  ResultSchema,
  ToolListChangedNotificationSchema,
} from '@modelcontextprotocol/sdk/types.js';
import { runWithTimeout } from '../function/timeout';
import { deliveries, type Delivery } from './watched-fetch';
import type { Endpoint } from './endpoint';
import { HttpTransport } from './http-transport';
import { type ListedTool, listTools } from './listing';
import { StdioTransport } from './stdio-transport';

const ANSWER_TIMEOUT_MS = 30_000;
const IDLE_MS = 5 * 60_000;
/** Over HTTP a server need not keep a stream open on which to announce a change. */
const HTTP_LIST_LIFE_MS = 60_000;
/** The longest that a timer can wait. A call's own signal ends it. */
const NO_TIMEOUT_MS = 2 ** 31 - 1;

/** One session with one server. It is never reopened: once retired, another takes its place. */
export class Connection {
  /** The same array until the list changes. */
  tools: ListedTool[] = [];
  isRetired = false;
  /** Settles when the list holds every change that the server has announced. */
  listed: Promise<void> = Promise.resolve();
  private readonly client = new Client({ name: 'holdpoint', version: '1' });
  private readonly transport: StdioTransport | HttpTransport;
  private readonly idle = setTimeout(() => this.calls === 0 && this.retire(), IDLE_MS).unref();
  private isListingQueued = false;
  private staleAt = Infinity;
  private calls = 0;
  private closing?: Promise<void>;

  constructor(
    address: Endpoint['address'],
    private readonly onClosed: () => void,
  ) {
    this.transport =
      address.transport === 'stdio' ? new StdioTransport(address) : new HttpTransport(address);
    this.client.onclose = () => void this.close();
    this.client.onerror = () => (this.staleAt = 0);
    this.client.setNotificationHandler(ToolListChangedNotificationSchema, () => this.listAgain());
  }

  /** Rejects, with what the server last said, if it cannot be reached or will not list its tools. */
  async open(): Promise<void> {
    try {
      await enforceAnswerTimeout(this.client.connect(this.transport));
      const first = this.listed.then(() => this.list());
      this.listed = first.catch(() => undefined);
      await first;
    } catch (error) {
      void this.close();
      const said = this.transport instanceof StdioTransport && this.transport.lastWords.trim();
      throw said ? new Error(`The server said: ${said}`, { cause: error }) : error;
    }
  }

  /** Resets the idle timer, and checks a server that has been silent for a while. */
  async use(): Promise<void> {
    this.idle.refresh();
    if (performance.now() < this.staleAt) return;
    await this.listAgain();
  }

  /** Never rejects. A server that does not answer loses its connection. */
  listAgain(): Promise<void> {
    if (this.isListingQueued) return this.listed;
    this.isListingQueued = true;
    return (this.listed = this.listed
      .then(() => {
        this.isListingQueued = false;
        return this.list();
      })
      .catch(() => this.retire()));
  }

  async call(params: { name: string }, delivery: Delivery): Promise<Record<string, unknown>> {
    deliveries.set(params, delivery);
    // The SDK tells the server to cancel whenever its signal aborts, even after the answer.
    const unanswered = new AbortController();
    const cancel = () => unanswered.abort('The call timed out.');
    delivery.signal.addEventListener('abort', cancel);
    this.calls += 1;
    try {
      const options = { signal: unanswered.signal, timeout: NO_TIMEOUT_MS };
      return await this.client.request({ method: 'tools/call', params }, ResultSchema, options);
    } finally {
      delivery.signal.removeEventListener('abort', cancel);
      this.calls -= 1;
      if (this.isRetired) this.retire();
      else this.idle.refresh();
    }
  }

  /** Takes no more calls, and closes after those in flight, which would otherwise be in doubt. */
  retire(): void {
    this.isRetired = true;
    if (this.calls === 0) void this.close();
  }

  close(): Promise<void> {
    this.isRetired = true;
    clearTimeout(this.idle);
    return (this.closing ??= this.transport.close().then(this.onClosed));
  }

  private async list(): Promise<void> {
    const readPage = (cursor: string | undefined) =>
      this.client.request({ method: 'tools/list', params: { cursor } }, ResultSchema);
    const tools = await enforceAnswerTimeout(listTools(readPage));
    if (!isDeepStrictEqual(tools, this.tools)) this.tools = tools;
    const life = this.transport instanceof HttpTransport ? HTTP_LIST_LIFE_MS : Infinity;
    this.staleAt = performance.now() + life;
  }
}

function enforceAnswerTimeout<T>(work: Promise<T>): Promise<T> {
  return runWithTimeout(work, ANSWER_TIMEOUT_MS, () => {
    throw new Error(`The server did not answer within ${ANSWER_TIMEOUT_MS / 1000} s.`);
  });
}
