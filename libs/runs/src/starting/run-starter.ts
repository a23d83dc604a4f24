import { AgentCatalogue, Backends } from '@holdpoint/agents';
import { isFinished, origin, Refusal, type Started } from '@holdpoint/core';
import { RunEntity } from '@holdpoint/database';
import { RunQueue } from '@holdpoint/queue';
import { authorize, type Actor } from '@holdpoint/tenancy';
import { Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';
import { v7 as uuid } from 'uuid';
import { Notary } from '../checkpoints/notary';
import { BacklogLimit } from './backlog-limit';
import { lockConversation, type LockedConversation } from './lock-conversation';
import { RunInserts, type NewRun } from './run-inserts';
import { parseStartRequest, type StartInput, type StartRequest } from './start-request';

@Injectable()
export class RunStarter {
  constructor(
    private readonly database: DataSource,
    private readonly backends: Backends,
    private readonly catalogue: AgentCatalogue,
    private readonly backlog: BacklogLimit,
    private readonly notary: Notary,
    private readonly inserts: RunInserts,
    private readonly queue: RunQueue,
  ) {}

  async start(actor: Actor, input: StartInput): Promise<RunEntity> {
    authorize(actor, 'agent:run:create');
    const request = parseStartRequest(input);
    try {
      const run = await this.create(actor, request);
      if (!run) throw new Refusal('CONFLICT', 'That idempotency key is in use.');
      this.queue.wake(run);
      return run;
    } catch (error) {
      // A repeat gets its first run, whatever would be refused now, such as a busy conversation.
      const first = error instanceof Refusal && (await this.firstWithSameKey(actor, request));
      if (first) return first;
      throw error;
    }
  }

  private async create(actor: Actor, request: StartRequest): Promise<RunEntity | undefined> {
    const { organizationId, user } = actor;
    const { agentName, message, context, conversationId, idempotency } = request;
    const agent = await this.catalogue.find(actor, agentName);
    if (!agent) throw new Refusal('NOT_FOUND', `There is no agent ${JSON.stringify(agentName)}.`);
    const choice = await this.backends.choose(agent, request.backend);
    const subAgents = await this.catalogue.subAgentVersions(organizationId, agent.definition);
    await this.backlog.admit(organizationId);

    const newRun = (place: Pick<Started, 'conversationId' | 'turn'>): NewRun => {
      const run = { id: uuid(), organizationId };
      const start: Started = {
        type: 'started',
        user,
        ...place,
        ...choice,
        subAgents,
        message,
        context,
      };
      const checkpoint = this.notary.next(run, origin(run), [start]);
      return { organizationId, start, idempotency, checkpoint };
    };

    if (!conversationId) return this.inserts.inGroup(newRun({ conversationId: uuid(), turn: 1 }));
    return this.database.transaction(async (manager) => {
      const conversation = await lockConversation(manager, actor, conversationId);
      const run = newRun(nextTurn(actor, agent.name, conversation));
      return (await this.inserts.insert(manager, [run]))[0];
    });
  }

  private async firstWithSameKey(
    { organizationId, user }: Actor,
    { idempotency }: StartRequest,
  ): Promise<RunEntity | null> {
    if (!idempotency) return null;
    const first = await this.database.manager.findOneBy(RunEntity, {
      organizationId,
      userId: user.id,
      idempotencyKey: idempotency.key,
    });
    if (first && !first.requestDigest?.equals(idempotency.digest)) {
      throw new Refusal('CONFLICT', 'That idempotency key was used with other input.');
    }
    return first;
  }
}

function nextTurn(actor: Actor, agentName: string, conversation: LockedConversation | undefined) {
  if (conversation?.userId !== actor.user.id) {
    throw new Refusal('FORBIDDEN', 'Only the member who began a conversation can add to it.');
  }
  if (conversation.agentName !== agentName) {
    throw new Refusal(
      'INVALID',
      `That conversation is with the agent "${conversation.agentName}".`,
    );
  }
  const { id, latest } = conversation;
  if (latest && !isFinished(latest.status)) {
    throw new Refusal('CONFLICT', `That conversation has an unfinished run (${latest.status}).`);
  }
  return { conversationId: id, turn: (latest?.turn ?? 0) + 1 };
}
