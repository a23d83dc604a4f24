import { AgentCatalogue } from '@holdpoint/agents';
import { Refusal } from '@holdpoint/core';
import type { RunEntity } from '@holdpoint/database';
import { Conversations, RunControls, RunDecisions, RunJournals, RunStarter } from '@holdpoint/runs';
import type { Actor } from '@holdpoint/tenancy';
import { Injectable } from '@nestjs/common';
import { extractDecisions } from './chat-holds';
import { toChatKey, toMessageKey, getUserMessageId } from './chat-keys';
import type { ChatName, ShownAnswer, UserMessage } from './chat-shapes';
import { getText, UserMessages } from './user-messages';

/** Finds the runs of a member's chat, and moves them on. */
@Injectable()
export class ChatTurns {
  constructor(
    private readonly catalogue: AgentCatalogue,
    private readonly conversations: Conversations,
    private readonly starter: RunStarter,
    private readonly controls: RunControls,
    private readonly decisions: RunDecisions,
    private readonly journals: RunJournals,
    private readonly userMessages: UserMessages,
  ) {}

  /** A page makes its id before its first message, so an unknown chat is an empty one. */
  async list(actor: Actor, { name, id }: ChatName): Promise<RunEntity[]> {
    await this.catalogue.require(actor, name);
    const conversation = await this.conversations.findOwnByKey(actor, toChatKey(name, id));
    return conversation ? this.conversations.listRuns(actor, conversation.id) : [];
  }

  /** A message that the chat has already gets the run that it got before. */
  async send(actor: Actor, chat: ChatName, message: UserMessage): Promise<RunEntity> {
    const runs = await this.list(actor, chat);
    const text = getText(message);
    const earlier = runs.find((run) => getUserMessageId(run) === message.id);
    if (earlier) {
      const [recorded] = await this.journals.readStarts(actor, [earlier]);
      if (recorded?.message === text) return earlier;
      throw new Refusal('CONFLICT', 'A message that was sent cannot be edited. Send a new one.');
    }
    // It would wait behind the hold, and a page sends no approval while it waits for an answer.
    if (runs.some(({ status }) => status === 'AWAITING_APPROVAL')) {
      throw new Refusal('CONFLICT', 'The last answer waits for a decision, which must come first.');
    }
    const fileIds = await this.userMessages.storeFiles(actor, message);
    const conversationId = runs[0]?.conversationId ?? (await this.begin(actor, chat));
    const idempotencyKey = toMessageKey(conversationId, message.id);
    return this.starter.send(actor, { conversationId, message: text, fileIds, idempotencyKey });
  }

  /** Only a failed run goes again, from where it failed: the calls of any other have had effects. */
  async regenerate(actor: Actor, chat: ChatName, message: UserMessage): Promise<RunEntity> {
    const run = await this.send(actor, chat, message);
    return run.status === 'FAILED' ? this.controls.retry(actor, run.id) : run;
  }

  async decide(actor: Actor, chat: ChatName, answer: ShownAnswer): Promise<RunEntity> {
    const run = (await this.list(actor, chat)).find(({ id }) => id === answer.id);
    if (!run) throw new Refusal('NOT_FOUND', 'This chat has no such assistant message.');
    const [state] = await this.journals.readStates(actor, [run]);
    const decisions = state ? extractDecisions(answer, state, actor.user) : [];
    try {
      if (decisions.length > 0)
        await this.decisions.submit(actor, run.id, { decisions, partial: true });
    } catch (error) {
      // Somebody else was faster. The stream tells what came of it.
      if (!(error instanceof Refusal && error.code === 'CONFLICT')) throw error;
    }
    return run;
  }

  private async begin(actor: Actor, { name, id }: ChatName): Promise<string> {
    const chat = { agentName: name, idempotencyKey: toChatKey(name, id) };
    return (await this.conversations.create(actor, chat)).id;
  }
}
