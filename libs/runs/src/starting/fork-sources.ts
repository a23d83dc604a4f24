import { fold, Refusal, type RunState } from '@holdpoint/core';
import { ConversationEntity, RunEntity } from '@holdpoint/database';
import {
  CheckpointChain,
  earlierTurns,
  ErasedRecord,
  loadCheckpoints,
  TurnReader,
  UnverifiedRecord,
} from '@holdpoint/run-store';
import { type Actor, ownTurnsWithinReach } from '@holdpoint/tenancy';
import { Injectable } from '@nestjs/common';
import { DataSource, type EntityManager } from 'typeorm';

const LOCK_TURNS = `
  SELECT erased_at FROM runs WHERE conversation_id = $1 AND turn <= $2 ORDER BY turn FOR SHARE`;

interface ForkSource {
  runId: string;
  conversation: ConversationEntity;
  state: RunState;
  earlier: RunState[];
  /** How many turns were already erased, and so are not in `earlier`. */
  erasedTurns: number;
}

/** Reads what a fork copies. It is verified first, or a fork would vouch for altered history. */
@Injectable()
export class ForkSources {
  constructor(
    private readonly database: DataSource,
    private readonly chain: CheckpointChain,
  ) {}

  async read(actor: Actor, id: string): Promise<ForkSource> {
    const { organizationId } = actor;
    const { manager } = this.database;
    const run = await manager.findOneBy(RunEntity, { id, organizationId });
    // A fork copies earlier turns too, so the whole conversation must be within reach.
    const conversation =
      run &&
      (await manager.findOneBy(ConversationEntity, {
        ...ownTurnsWithinReach(actor),
        id: run.conversationId,
      }));
    if (!run || !conversation) {
      throw new Refusal(
        'FORBIDDEN',
        'No run of yours has this id. You can fork only a run that you started.',
      );
    }
    if (run.erasedAt) throw new ErasedRecord();
    if (run.parentId !== null) {
      throw new Refusal('INVALID', "A sub-agent's run cannot be forked. Fork its parent.");
    }
    if (run.isWaiting)
      throw new Refusal('INVALID', 'A run whose turn has not come cannot be forked.');

    const erasedTurns = await countErased(manager, run);
    const own = this.chain.verify(run, (await loadCheckpoints(manager, [run]))(run));
    if (own.kind === 'erased') throw new ErasedRecord();
    if (own.kind !== 'verified') throw new UnverifiedRecord(id, own);
    const state = fold(own.entries);
    const reader = new TurnReader(this.chain);
    const earlier = await earlierTurns(manager, reader, organizationId, state.start);
    if (earlier.kind !== 'verified') throw new UnverifiedRecord(id, earlier);
    return { runId: run.id, conversation, state, earlier: earlier.value, erasedTurns };
  }

  /** Stores a fork so that an erasure of its source either finds it, or refuses it. */
  whileIntact<T>(source: ForkSource, store: (manager: EntityManager) => Promise<T>): Promise<T> {
    return this.database.transaction(async (manager) => {
      if ((await countErased(manager, source.state.start)) !== source.erasedTurns) {
        throw new ErasedRecord();
      }
      return store(manager);
    });
  }
}

async function countErased(
  manager: EntityManager,
  { conversationId, turn }: Pick<RunEntity, 'conversationId' | 'turn'>,
): Promise<number> {
  const turns = await manager.query<{ erased_at: Date | null }[]>(LOCK_TURNS, [
    conversationId,
    turn,
  ]);
  return turns.filter((each) => each.erased_at).length;
}
