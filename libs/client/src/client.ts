import { exportPath, type AuditKey, type AuditScope } from './audit';
import * as conversations from './conversation';
import type {
  Conversation,
  ConversationFilter,
  ConversationSummary,
  Message,
} from './conversation';
import { refuseDroppedValues } from './dropped-values';
import { ERASE_RUNS, type ErasureRequest, type ErasureResult } from './erasure';
import { HoldpointError, type ErrorCode } from './error';
import { keyed } from './idempotency';
import { CREATE_MEMBER_TOKEN, type MemberToken, type MemberTokenRequest } from './member-token';
import * as operations from './operations';
import { type Listing, type Mutation, type RunFilter, toPage } from './operations';
import { LIST_PAUSES, toPauseMutation } from './pause';
import type { Pause, PauseRequest, PauseResult, ResumeRequest } from './pause';
import { BUSY_OR_AWAY, Requests } from './requests';
import type { EventOptions } from './resume-events';
import type { RunEvent } from '@holdpoint/contract';
import type {
  Decision,
  Delay,
  ForkRequest,
  MessageRequest,
  Page,
  PageRequest,
  Run,
  RunRequest,
  RunSummary,
  UploadedFile,
  WaitingRun,
} from './run';
import * as setup from './setup';
import type {
  Agent,
  AgentUpload,
  Change,
  NewSecret,
  PublishedAgent,
  Secret,
  SecretKey,
  VersionedWrite,
} from './setup';
import { Transport, type Fetch } from './transport';
import { watch, type WatchOptions } from './watch';

export interface ClientOptions {
  /** The server's address, such as `http://127.0.0.1:4000`. */
  url: string;
  token: string;
  /** How long a request that is safe to repeat is tried again. 30 s by default. */
  retryForMs?: number;
  /** How long a stream may lack even a keep-alive before it is opened again. 45 s by default. */
  silenceMs?: number;
  /** In place of the global one. */
  fetch?: Fetch;
}

/** Acts as the member whose token it holds. Every failure is a `HoldpointError`. */
export class HoldpointClient {
  readonly #requests: Requests;
  #organizationId: string | undefined;

  constructor({ url, token, retryForMs = 30_000, silenceMs = 45_000, fetch }: ClientOptions) {
    const transport = new Transport(url, token, fetch ?? globalThis.fetch.bind(globalThis));
    this.#requests = new Requests(transport, retryForMs, silenceMs);
  }

  /** Whose token this is. */
  async getViewer(): Promise<operations.Viewer> {
    return (await this.#requests.send(operations.GET_VIEWER, {})).viewer;
  }

  /** Stores an image, a PDF or a text, for `fileIds`. The same name and content give the same id. */
  async uploadFile(file: File): Promise<UploadedFile> {
    type Answer = Omit<UploadedFile, 'mediaType'> & { media_type: string };
    const { media_type: mediaType, ...stored } = await this.#requests.upload<Answer>(
      'v1/files',
      file,
    );
    return { ...stored, mediaType };
  }

  /** Starts one run, however often the request has to be sent. */
  async startRun(request: RunRequest): Promise<Run> {
    const input = { ...keyed(request), organizationId: await this.#organization() };
    return this.#mutate(operations.START_RUN, input, BUSY_OR_AWAY);
  }

  /** Adds a turn to a conversation. Its run waits for the unfinished ones before it. */
  send(request: MessageRequest): Promise<Run> {
    return this.#mutate(operations.SEND_MESSAGE, keyed(request), BUSY_OR_AWAY);
  }

  /** Begins a conversation from a settled step of a run. No call runs again. */
  fork(request: ForkRequest): Promise<Run> {
    return this.#mutate(operations.FORK_RUN, keyed(request), BUSY_OR_AWAY);
  }

  /** Newest first. */
  async listConversations(
    filter: ConversationFilter = {},
    { first = 20, after }: PageRequest = {},
  ): Promise<Page<ConversationSummary>> {
    const { viewer } = await this.#requests.send(conversations.LIST_CONVERSATIONS, {
      filter,
      first,
      after,
    });
    return toPage(viewer.organization.conversations);
  }

  /** With all its messages. */
  async getConversation(id: string): Promise<Conversation> {
    const { node } = await this.#requests.send(conversations.GET_CONVERSATION, { id });
    if (!node?.id) throw notFound('conversation', id);
    const { runs, ...summary } = node;
    return {
      ...summary,
      latestRun: runs.edges[0]?.node ?? null,
      messages: await this.#messages(id),
    };
  }

  /** `NOT_FOUND` for an unknown id, and alike for a run that the member may not see. */
  async getRun(id: string): Promise<Run> {
    return found(id, await this.#requests.send(operations.GET_RUN, { id }));
  }

  /** Null unless the run waits for a worker. Apart from `getRun`, as it costs the server more. */
  async getDelay(id: string): Promise<Delay | null> {
    const { node } = await this.#requests.send(operations.GET_DELAY, { id });
    if (node?.delay === undefined) throw notFound('run', id);
    return node.delay;
  }

  /** Newest first. */
  listRuns(filter: RunFilter = {}, page: PageRequest = {}): Promise<Page<RunSummary>> {
    return this.#list(operations.LIST_RUNS, filter, page);
  }

  /** The runs with a hold that the member may decide, newest first. */
  listApprovals(page: PageRequest = {}): Promise<Page<WaitingRun>> {
    return this.#list(operations.LIST_WAITING_RUNS, { awaitingMe: true }, page);
  }

  /**
   * The run's events, through its waits, until it has finished. A lost connection is resumed
   * where it broke off, and a refusal is thrown.
   */
  events(id: string, { after, signal }: EventOptions = {}): AsyncGenerator<RunEvent, void> {
    const path = `v1/runs/${encodeURIComponent(id)}/events`;
    const isFinished = async () => (await this.#awaitRun(id, signal)).finishedAt !== null;
    return this.#requests.events(path, isFinished, { after, signal });
  }

  /** Yields the run as it is, then after events other than deltas. It outlasts a restart of the server. */
  watchRun(id: string, options: WatchOptions = {}): AsyncGenerator<Run, Run> {
    return watch(
      {
        read: () => this.#awaitRun(id, options.signal),
        events: (signal) => this.events(id, { signal }),
      },
      options,
    );
  }

  /** Resolves when the run is finished or waits. */
  async waitForRun(id: string, options?: WatchOptions): Promise<Run> {
    const changes = this.watchRun(id, options);
    for (;;) {
      const { done, value } = await changes.next();
      if (done) return value;
    }
  }

  /** The decisions must cover every hold that the member may decide, unless `partial` is set. */
  decide(agentRunId: string, decisions: Decision[], { partial = false } = {}): Promise<Run> {
    return this.#mutate(operations.DECIDE, { agentRunId, decisions, partial });
  }

  cancelRun(agentRunId: string): Promise<Run> {
    return this.#mutate(operations.CANCEL_RUN, { agentRunId });
  }

  /** Requeues a failed or suspended run from its last checkpoint. */
  retryRun(agentRunId: string, budget?: { tokens?: number; usd?: number }): Promise<Run> {
    return this.#mutate(operations.RETRY_RUN, { agentRunId, budget });
  }

  /** Removes for good what finished runs said and did. An `undefined` condition is refused. */
  async eraseRuns({ all, dryRun, ...conditions }: ErasureRequest): Promise<ErasureResult> {
    for (const [key, value] of Object.entries(conditions)) refuseDroppedValues(value, key);
    return this.#change(ERASE_RUNS, { ...conditions, all, dryRun });
  }

  /** By name. Owners and admins also get those that they can only manage. */
  async listAgents(): Promise<Agent[]> {
    return (await this.#requests.send(setup.LIST_AGENTS, {})).viewer.organization.items;
  }

  /** Adds or replaces the organization's agent of that name. */
  publishAgent({ source, files, expectedVersion }: AgentUpload): Promise<PublishedAgent> {
    return this.#change(setup.PUBLISH_AGENT, { source, files, expectedVersion });
  }

  async deleteAgent(name: string, { expectedVersion }: VersionedWrite = {}): Promise<void> {
    await this.#change(setup.DELETE_AGENT, { name, expectedVersion });
  }

  /** Once it resolves, no new call or model step of these agents starts. Their runs wait. */
  pauseAgents({ agentName, reason, everywhere }: PauseRequest = {}): Promise<PauseResult> {
    return this.#changePause('Pause', { agentName, reason }, everywhere);
  }

  /** Lifts the one pause that `pauseAgents` makes with this request. Others stay. */
  resumeAgents({ agentName, everywhere }: ResumeRequest = {}): Promise<PauseResult> {
    return this.#changePause('Resume', { agentName }, everywhere);
  }

  /** The organization's own and operators', oldest first. */
  async listPauses(): Promise<Pause[]> {
    return (await this.#requests.send(LIST_PAUSES, {})).viewer.organization.pauses;
  }

  /** Without their values, which nobody can read back. */
  async listSecrets(): Promise<Secret[]> {
    return (await this.#requests.send(setup.LIST_SECRETS, {})).viewer.organization.items;
  }

  async setSecret({ scope, name, value, hosts, expectedVersion }: NewSecret): Promise<void> {
    await this.#change(setup.SET_SECRET, { scope, name, value, hosts, expectedVersion });
  }

  async deleteSecret({ scope, name, expectedVersion }: SecretKey & VersionedWrite): Promise<void> {
    await this.#change(setup.DELETE_SECRET, { scope, name, expectedVersion });
  }

  /** For an operator's server: a short-lived token for one of its own product's users. */
  async createMemberToken(input: MemberTokenRequest): Promise<MemberToken> {
    refuseDroppedValues(input.context ?? {}, 'context');
    return (await this.#requests.send(CREATE_MEMBER_TOKEN, { input })).payload;
  }

  /** The server's public keys, the current one first. */
  async listAuditKeys(): Promise<AuditKey[]> {
    let text = '';
    for await (const piece of this.#requests.download('audit/keys')) text += piece;
    return (JSON.parse(text) as { keys: AuditKey[] }).keys;
  }

  /** The text of a signed export, in pieces as it arrives. It throws if the server breaks off. */
  exportAudit(scope: AuditScope): AsyncGenerator<string, void> {
    return this.#requests.download(exportPath(scope));
  }

  async #organization(): Promise<string> {
    return (this.#organizationId ??= (await this.getViewer()).organization.id);
  }

  /** For a run that is being followed, whose server is known to exist. */
  async #awaitRun(id: string, signal?: AbortSignal): Promise<Run> {
    return found(id, await this.#requests.send(operations.GET_RUN, { id }, BUSY_OR_AWAY, signal));
  }

  async #messages(id: string, after?: string): Promise<Message[]> {
    const { node } = await this.#requests.send(conversations.LIST_MESSAGES, { id, after });
    if (!node) throw notFound('conversation', id);
    const { items, nextCursor } = toPage(node.messages);
    return nextCursor === null ? items : [...items, ...(await this.#messages(id, nextCursor))];
  }

  async #change<Input, Payload>(change: Change<Input, Payload>, fields: Input): Promise<Payload> {
    const input = { ...fields, organizationId: await this.#organization() };
    return (await this.#requests.send(change, { input }, ['RATE_LIMITED'])).payload;
  }

  /** Only a pause is sent again after an outage: a second resume could lift somebody's new pause. */
  async #changePause(verb: 'Pause' | 'Resume', fields: object, everywhere = false) {
    const input = everywhere ? fields : { ...fields, organizationId: await this.#organization() };
    const retryOn: ErrorCode[] | undefined = verb === 'Resume' ? ['RATE_LIMITED'] : undefined;
    return (await this.#requests.send(toPauseMutation(verb, everywhere), { input }, retryOn))
      .payload;
  }

  async #list<Item>(
    listing: Listing<Item>,
    filter: RunFilter,
    { first = 20, after }: PageRequest,
  ): Promise<Page<Item>> {
    const { viewer } = await this.#requests.send(listing, { filter, first, after });
    return toPage(viewer.organization.agentRuns);
  }

  /** Without an idempotency key, only a request that was never looked at is sent again. */
  async #mutate<Input>(
    mutation: Mutation<Input>,
    input: Input,
    retryOn: ErrorCode[] = ['RATE_LIMITED'],
  ): Promise<Run> {
    return (await this.#requests.send(mutation, { input }, retryOn)).payload.agentRun;
  }
}

function found(id: string, { node }: { node: Partial<Run> | null }): Run {
  if (node?.id) return node as Run;
  throw notFound('run', id);
}

function notFound(kind: string, id: string): HoldpointError {
  return new HoldpointError('NOT_FOUND', `There is no ${kind} ${id}, or you may not see it.`);
}
