import { Settings } from '@holdpoint/config';
import type { JsonObject } from '@holdpoint/core';
import type { RunEntity, WebhookDeliveryEntity } from '@holdpoint/database';
import { AnnouncedEntries, type Unverified } from '@holdpoint/run-store';
import { Injectable } from '@nestjs/common';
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
    private readonly record: AnnouncedEntries,
    private readonly settings: Settings,
  ) {}

  async build(organizationId: string, delivery: WebhookDeliveryEntity): Promise<Built> {
    const { runId, checkpoint, entry } = delivery;
    const run = await this.record.findRun({ id: runId, organizationId });
    const root = run?.rootId ? await this.record.findRun({ id: run.rootId, organizationId }) : run;
    if (!run || !root) return { kind: 'erased' };
    const timestamp = delivery.createdAt.toISOString();
    if (checkpoint === null || entry === null) {
      if (run.errorCode !== ALTERED.code) return NO_EVENT;
      // No chain vouches for the row, so none of its text is signed and sent.
      const data = { run: this.runPart(run, 'unknown'), error: ALTERED };
      return { kind: 'built', payload: { type: 'run.failed', timestamp, data } };
    }

    const own = await this.record.read(run, { checkpoint, entry });
    if (own.kind !== 'verified') return own;
    const top = root === run ? own : await this.record.read(root, START);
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

  private runPart({ id }: RunEntity, agent: string, context: JsonObject = {}): RunPart {
    return { id, agent, context, url: `${this.settings.publicUrl}/runs/${id}` };
  }
}
