import type { RunEntity } from '@holdpoint/database';
import { RunFeed, RunJournals } from '@holdpoint/runs';
import type { Actor } from '@holdpoint/tenancy';
import { Injectable } from '@nestjs/common';
import { AnswerTranslator } from './answer-translator';
import { assembleAnswer } from './assemble-answer';
import { type ChatHold, listChatHolds } from './chat-holds';
import { getUserMessageId } from './chat-keys';
import type { ShownAnswer } from './chat-shapes';
import type { Chunk } from './part-writer';
import { UserMessages } from './user-messages';

/** Runs as the AI SDK's messages, whole or as they happen. Both come from one translation. */
@Injectable()
export class ChatAnswers {
  constructor(
    private readonly feed: RunFeed,
    private readonly journals: RunJournals,
    private readonly userMessages: UserMessages,
  ) {}

  async *stream(
    reader: Actor,
    runId: string,
    signal: AbortSignal,
    shown?: ShownAnswer,
  ): AsyncGenerator<Chunk> {
    const translator = new AnswerTranslator(runId, shown);
    const pages = this.feed.followPages(reader, runId, signal);
    for await (const { actor, run, events, isLatest } of pages) {
      yield* translator.push(events);
      if (isLatest) yield* translator.catchUp(run, await this.listHolds(actor, run));
      if (translator.isOver) return;
    }
  }

  async listMessages(actor: Actor, runs: RunEntity[]): Promise<object[]> {
    // A page sends responses only for its last message, so none may follow one that is held.
    const isHeld = runs.some(({ status }) => status === 'AWAITING_APPROVAL');
    const kept = runs.filter(({ erasedAt, isWaiting }) => !erasedAt && !(isHeld && isWaiting));
    const eventsByRun = await this.feed.readPages(actor, kept, { after: 0, first: Infinity });
    const userParts = await this.userMessages.buildParts(
      actor,
      await this.journals.readStarts(actor, kept),
    );
    const turns = kept.map(async (run, index) => {
      const events = eventsByRun[index] ?? [];
      const translator = new AnswerTranslator(run.id);
      const holds = await this.listHolds(actor, run);
      const chunks = [...translator.push(events), ...translator.catchUp(run, holds)];
      return [
        { id: getUserMessageId(run), role: 'user', parts: userParts[index] },
        { id: run.id, role: 'assistant', ...assembleAnswer(chunks) },
      ];
    });
    return (await Promise.all(turns)).flat();
  }

  private async listHolds(actor: Actor, run: RunEntity): Promise<ChatHold[]> {
    if (run.status !== 'AWAITING_APPROVAL') return [];
    const states = await this.journals.readStates(actor, [run]);
    return states.flatMap((state) => listChatHolds(state, actor));
  }
}
