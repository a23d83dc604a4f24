import { AgentCatalogue, Backends } from '@holdpoint/agents';
import { forkOf, origin, Refusal, type Started } from '@holdpoint/core';
import { RunEntity } from '@holdpoint/database';
import { RunNotices, RunQueue } from '@holdpoint/queue';
import { CheckpointChain, type NewRun, RunInserts } from '@holdpoint/run-store';
import { traceparentForRun } from '@holdpoint/telemetry';
import { type Actor, authorize, ownTurnsWithinReach } from '@holdpoint/tenancy';
import { Injectable } from '@nestjs/common';
import { DataSource, type EntityManager, IsNull } from 'typeorm';
import { v7 as uuid } from 'uuid';
import { ownConversation } from '../conversations/own-conversation';
import { Files } from '../files/files';
import { BacklogLimit } from './backlog-limit';
import { ForkSources } from './fork-sources';
import { nextPlace, type Place, type WhenBusy } from './next-place';
import { narrowConversation, withPinnedContext } from './pinned-context';
import { PriceCheck } from './price-check';
import {
  checkMessage,
  idempotencyOf,
  parseFileIds,
  parseStartRequest,
  type StartInput,
  type StartRequest,
} from './start-request';

interface SendInput {
  conversationId: string;
  message: string;
  fileIds?: string[] | null;
  idempotencyKey?: string | null;
}

interface ForkInput {
  agentRunId: string;
  afterStep: number;
  message?: string | null;
  backend?: string | null;
  idempotencyKey?: string | null;
}

export interface PreparedRun {
  insert(manager: EntityManager): Promise<RunEntity | undefined>;
}

type Idempotency = StartRequest['idempotency'];
/** A start that has no place in a conversation yet. */
type Opening = Omit<Started, 'conversationId' | 'turn'>;

@Injectable()
export class RunStarter {
  constructor(
    private readonly database: DataSource,
    private readonly backends: Backends,
    private readonly catalogue: AgentCatalogue,
    private readonly backlog: BacklogLimit,
    private readonly prices: PriceCheck,
    private readonly chain: CheckpointChain,
    private readonly inserts: RunInserts,
    private readonly forkSources: ForkSources,
    private readonly files: Files,
    private readonly queue: RunQueue,
    private readonly notices: RunNotices,
  ) {}

  /** Begins a conversation, or adds a turn to one that is idle. */
  async start(actor: Actor, input: StartInput): Promise<RunEntity> {
    authorize(actor, 'agent:run:create');
    const { conversationId, idempotency, ...request } = parseStartRequest(input);
    return this.once(actor, idempotency, async () => {
      const opening = await this.open(actor, request);
      if (!conversationId) return this.begin(actor, opening, idempotency);
      const { agentName } = await ownConversation(this.database.manager, actor, conversationId);
      if (agentName !== opening.agent.name) {
        throw new Refusal('INVALID', `That conversation is with the agent "${agentName}".`);
      }
      return this.add(actor, conversationId, 'refuse', opening, idempotency);
    });
  }

  /** Adds a turn with the backend and context of the last one. In mid-turn, it waits. */
  async send(actor: Actor, input: SendInput): Promise<RunEntity> {
    authorize(actor, 'agent:run:create');
    const { conversationId, message } = input;
    checkMessage(message);
    const fileIds = parseFileIds(input.fileIds);
    const idempotency = idempotencyOf(input.idempotencyKey, { conversationId, message, fileIds });
    return this.once(actor, idempotency, async () => {
      const { manager } = this.database;
      const { agentName } = await ownConversation(manager, actor, conversationId);
      const last = await manager.findOne(RunEntity, {
        where: { conversationId, organizationId: actor.organizationId, parentId: IsNull() },
        order: { turn: 'DESC' },
      });
      const kept = { backend: last?.backend ?? undefined, context: last?.context ?? undefined };
      const opening = await this.open(actor, { agentName, message, fileIds, ...kept });
      return this.add(actor, conversationId, 'wait', opening, idempotency);
    });
  }

  /** Begins a conversation with a copy of one's own run, up to a settled step. */
  async fork(actor: Actor, input: ForkInput): Promise<RunEntity> {
    authorize(actor, 'agent:run:create');
    const { agentRunId, afterStep } = input;
    const message = input.message ?? undefined;
    const backend = input.backend ?? undefined;
    if (message !== undefined) checkMessage(message);
    const request = { agentRunId, afterStep, message, backend };
    const idempotency = idempotencyOf(input.idempotencyKey, request);
    return this.once(actor, idempotency, async () => {
      const source = await this.forkSources.read(actor, agentRunId);
      const { start } = source.state;
      const opening = await this.open(actor, {
        agentName: start.agent.name,
        message: message ?? start.message,
        context: start.context,
        backend: backend ?? start.backend,
      });
      const fork = forkOf(source, { afterStep, hasMessage: message !== undefined, to: opening });
      const place = { conversationId: uuid(), turn: 1 };
      const files = message === undefined ? start.files : undefined;
      const run = { ...this.newRun(actor, { ...opening, files, fork }, place), idempotency };
      return this.forkSources.whileIntact(source, async (manager) => {
        const inserted = await this.inserts.insertOne(manager, run);
        if (inserted) await narrowConversation(manager, inserted, source.conversation);
        return inserted;
      });
    });
  }

  /** A start for the caller to insert in its own transaction, and to announce after the commit. */
  async prepare(actor: Actor, input: StartInput, scheduleId?: string): Promise<PreparedRun> {
    authorize(actor, 'agent:run:create');
    const opening = await this.open(actor, parseStartRequest(input));
    const run = { ...this.newRun(actor, opening, { conversationId: uuid(), turn: 1 }), scheduleId };
    return { insert: (manager) => this.inserts.insertOne(manager, run) };
  }

  announce(run: RunEntity): void {
    // A waiting message locked the run before it, which a claim may then have passed over.
    this.queue.wake();
    this.notices.changed(run);
  }

  private async open(actor: Actor, request: StartRequest): Promise<Opening> {
    const { organizationId, user } = actor;
    const { agentName, message } = request;
    const context = withPinnedContext(actor, request.context);
    const agent = await this.catalogue.require(actor, agentName);
    const choice = await this.backends.choose(agent, request.backend);
    const subAgents = await this.catalogue.subAgentVersions(organizationId, agent.definition);
    await this.prices.admitStart(organizationId, { ...choice, subAgents });
    const files = await this.files.attachable(actor, request.fileIds);
    await this.backlog.admit(organizationId);
    return { type: 'started', user, ...choice, subAgents, message, files, context };
  }

  private begin(actor: Actor, opening: Opening, idempotency: Idempotency) {
    const place = { conversationId: uuid(), turn: 1 };
    return this.inserts.inGroup({ ...this.newRun(actor, opening, place), idempotency });
  }

  private add(
    actor: Actor,
    conversationId: string,
    whenBusy: WhenBusy,
    opening: Opening,
    idempotency: Idempotency,
  ) {
    return this.database.transaction(async (manager) => {
      const place = await nextPlace(manager, actor, conversationId, whenBusy);
      // Read again under the lock, since a turn of another context may just have been added.
      const conversation = await ownConversation(manager, actor, conversationId);
      const run = { ...this.newRun(actor, opening, place), idempotency };
      const inserted = await this.inserts.insertOne(manager, run);
      if (inserted && place.turn > 1) await narrowConversation(manager, inserted, conversation);
      return inserted;
    });
  }

  private newRun(
    { organizationId }: Actor,
    opening: Opening,
    { isWaiting, ...place }: Place,
  ): NewRun {
    const run = { id: uuid(), organizationId };
    const start = { ...opening, ...place };
    const checkpoint = this.chain.next(run, origin(run), [start]);
    return { organizationId, start, isWaiting, checkpoint, traceparent: traceparentForRun(run.id) };
  }

  /** `create` answers with nothing where the idempotency key was taken. */
  private async once(
    actor: Actor,
    idempotency: Idempotency,
    create: () => Promise<RunEntity | undefined>,
  ): Promise<RunEntity> {
    try {
      const run = await create();
      if (!run) throw new Refusal('CONFLICT', 'That idempotency key is in use.');
      this.announce(run);
      return run;
    } catch (error) {
      // A repeat gets its first run, whatever would be refused now, such as a busy conversation.
      const first = error instanceof Refusal && (await this.firstWithSameKey(actor, idempotency));
      if (first) return first;
      throw error;
    }
  }

  private async firstWithSameKey(
    actor: Actor,
    idempotency: Idempotency,
  ): Promise<RunEntity | null> {
    if (!idempotency) return null;
    const first = await this.database.manager.findOneBy(RunEntity, {
      ...ownTurnsWithinReach(actor),
      idempotencyKey: idempotency.key,
    });
    if (first?.erasedAt) {
      throw new Refusal('CONFLICT', 'That idempotency key belongs to a run that was erased.');
    }
    if (first && !first.requestDigest?.equals(idempotency.digest)) {
      throw new Refusal('CONFLICT', 'That idempotency key was used with other input.');
    }
    return first;
  }
}
