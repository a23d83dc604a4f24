import { Settings } from '@holdpoint/config';
import { fold, type JsonObject } from '@holdpoint/core';
import type { RunEntity, WebhookDeliveryEntity } from '@holdpoint/database';
import { CheckpointChain, unpackEntries, findRun, type Unverified } from '@holdpoint/run-store';
import { Injectable } from '@nestjs/common';
import { DataSource, IsNull } from 'typeorm';
import { toEventPayload, type Payload, type RunPart } from './payload';

type Built = { kind: 'built'; payload: Payload } | { kind: 'erased' } | Unverified;

const START = { checkpoint: 1, entry: 0 };
const NO_EVENT = { kind: 'altered', problem: 'the delivery names no event' } as const;
const ALTERED = {
  code: 'record_altered',
  message: 'The record was altered in the database, so the run was stopped.',
} as const;

/** Builds each payload anew from checkpoints, which never change. No copy outlives an erasure. */
@Injectable()
export class PayloadBuilder {
  constructor(
    private readonly database: DataSource,
    private readonly chain: CheckpointChain,
    private readonly settings: Settings,
  ) {}

  async build(organizationId: string, delivery: WebhookDeliveryEntity): Promise<Built> {
    const { runId, checkpoint, entry } = delivery;
    const find = (id: string) =>
      findRun(this.database.manager, { id, organizationId, erasedAt: IsNull() });
    const run = await find(runId);
    const root = run?.rootId ? await find(run.rootId) : run;
    if (!run || !root) return { kind: 'erased' };
    const timestamp = delivery.createdAt.toISOString();
    if (checkpoint === null || entry === null) {
      if (run.errorCode !== ALTERED.code) return NO_EVENT;
      // No chain vouches for the row, so none of its text is signed and sent.
      const data = { run: this.runPart(run, 'unknown'), error: ALTERED };
      return { kind: 'built', payload: { type: 'run.failed', timestamp, data } };
    }

    const own = await this.readEntry(run, { checkpoint, entry });
    if (own.kind !== 'verified') return own;
    const top = root === run ? own : await this.readEntry(root, START);
    if (top.kind !== 'verified') return top;
    const event = toEventPayload(own.entry, own.state);
    if (!event) return NO_EVENT;
    const { agent, context } = top.state.start;
    const data = Object.assign(event.data, {
      run: this.runPart(root, agent.name, context),
      ...(root !== run && { subAgent: { runId, agent: own.state.start.agent.name } }),
    });
    return { kind: 'built', payload: Object.assign(event, { timestamp, data }) };
  }

  /** An entry, and the state just after it. Verified, because a webhook signs what it tells. */
  private async readEntry(run: RunEntity, place: typeof START) {
    const record = await this.chain.load(this.database.manager, run);
    if (record.kind !== 'verified') return record;
    const fromThere = unpackEntries(record.checkpoints.slice(place.checkpoint - 1));
    const index = record.entries.length - fromThere.length + place.entry;
    const entry = record.entries[index];
    const problem = `checkpoint ${place.checkpoint} is missing`;
    if (!entry) return { kind: 'altered', problem } as const;
    return { kind: 'verified', entry, state: fold(record.entries.slice(0, index + 1)) } as const;
  }

  private runPart({ id }: RunEntity, agent: string, context: JsonObject = {}): RunPart {
    return { id, agent, context, url: `${this.settings.publicUrl}/runs/${id}` };
  }
}
