import { fold, type RunState } from '@holdpoint/core';
import { LRUCache } from 'lru-cache';
import type { EntityManager } from 'typeorm';
import type { Checkpoint } from './checkpoint';
import { loadCheckpoints } from './load-checkpoints';
import type { ErasedChain, Notary, RunHead, Unverified } from './notary';

const KEPT_CHARACTERS = 32 * 1024 * 1024;
/** Also how long an erased turn can stay, unused, in this process's memory. */
const KEPT_MS = 10 * 60_000;

export type TurnHead = RunHead & { isErased: boolean };

type Chain = { kind: 'verified'; state: RunState } | ErasedChain | Unverified;

/** Verifies the turns of a conversation. */
export class TurnReader {
  /**
   * One that keeps them for the conversation's next turn. A head's hash covers all that came
   * before it, so a kept turn is right for as long as its row has that head.
   */
  static keeping(notary: Notary): TurnReader {
    const limits = { maxSize: KEPT_CHARACTERS, ttl: KEPT_MS, ttlAutopurge: true };
    return new TurnReader(notary, new LRUCache(limits));
  }

  constructor(
    private readonly notary: Notary,
    private readonly kept?: LRUCache<string, RunState>,
  ) {}

  /** The states are shared between runs, and must not be changed. */
  async load(manager: EntityManager, turns: TurnHead[]): Promise<(turn: TurnHead) => Chain> {
    const known = new Map(turns.map((turn) => [turn, this.kept?.get(keyOf(turn))]));
    const checkpointsOf = await loadCheckpoints(
      manager,
      turns.filter((turn) => !known.get(turn)),
    );
    return (turn) => {
      const state = known.get(turn);
      return state ? { kind: 'verified', state } : this.verify(turn, checkpointsOf(turn));
    };
  }

  private verify(turn: TurnHead, checkpoints: Checkpoint[]): Chain {
    const chain = this.notary.verify(turn, checkpoints);
    if (chain.kind !== 'verified') return chain;
    const state = fold(chain.entries);
    this.kept?.set(keyOf(turn), state, { size: JSON.stringify(chain.entries).length });
    return { kind: 'verified', state };
  }
}

/** Erasing a run that no longer verifies leaves its head as it was. */
function keyOf({ organizationId, id, headNumber, headHash, headTag, isErased }: TurnHead): string {
  const head = `${headNumber} ${headHash.toString('base64')} ${headTag.toString('base64')}`;
  return `${organizationId} ${id} ${head} ${isErased}`;
}
