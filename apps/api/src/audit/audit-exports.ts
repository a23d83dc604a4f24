import { AgentCatalogue } from '@holdpoint/agents';
import {
  AuditLog,
  type ContentRecord,
  type ExportScope,
  type Period,
  shownDefinition,
  writeExport,
} from '@holdpoint/audit';
import { type CheckpointBody, Refusal } from '@holdpoint/core';
import { ConversationEntity, type RunEntity } from '@holdpoint/database';
import { Keyring } from '@holdpoint/keys';
import { findRunIdsInPeriod } from '@holdpoint/run-store';
import { RunFeed } from '@holdpoint/runs';
import { type Actor, authorize, turnsWithinReach } from '@holdpoint/tenancy';
import { Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';
import { RunExporter } from './run-exporter';

/** Signed exports, line by line. A refusal is thrown before the first line is sent. */
@Injectable()
export class AuditExports {
  constructor(
    private readonly database: DataSource,
    private readonly keyring: Keyring,
    private readonly feed: RunFeed,
    private readonly runs: RunExporter,
    private readonly catalogue: AgentCatalogue,
    private readonly log: AuditLog,
  ) {}

  async ofRun(actor: Actor, id: string): Promise<AsyncIterable<string>> {
    const { id: runId, organizationId, conversationId, userId } = await this.feed.find(actor, id);
    const records = this.runs.exportTree(organizationId, runId, new Set());
    const { value: first } = await records.next();
    if (first?.type === 'unverified') {
      throw new Refusal('CONFLICT', `The run's record does not verify: ${first.problem}.`);
    }
    const { value: opening } = await records.next();
    if (opening && hasCopiedTurns(opening)) {
      // A fork carries earlier turns. Being allowed to see the fork does not allow reading those.
      const conversation = { ...turnsWithinReach(actor, 'agent:run:get'), id: conversationId };
      const isOwn =
        userId === actor.user.id &&
        (await this.database.manager.existsBy(ConversationEntity, conversation));
      if (!isOwn) authorize(actor, 'audit:export');
    }
    async function* all() {
      if (first) yield first;
      if (opening) yield opening;
      yield* records;
    }
    return this.write(actor, { runId }, all());
  }

  /** Checks what an export of the run would hold. Resolves to the first fault, if there is one. */
  async faultIn(actor: Actor, run: RunEntity): Promise<string | undefined> {
    authorize(actor, 'agent:run:get', run);
    for await (const record of this.runs.exportTree(run.organizationId, run.id, new Set())) {
      if (record.type === 'unverified') return `In ${record.record}, ${record.problem}.`;
    }
    return undefined;
  }

  ofPeriod(actor: Actor, period: Period): AsyncIterable<string> {
    authorize(actor, 'audit:export');
    const { since, until } = period;
    if (since >= until) throw new Refusal('INVALID', '"since" must be earlier than "until".');
    const scope = { since: since.toISOString(), until: until.toISOString() };
    return this.write(actor, scope, this.contentOf(actor.organizationId, period));
  }

  private write(
    { organizationId, user }: Actor,
    scope: ExportScope,
    content: AsyncIterable<ContentRecord>,
  ) {
    return writeExport(this.keyring, { organizationId, scope, by: user }, content);
  }

  private async *contentOf(organizationId: string, period: Period): AsyncGenerator<ContentRecord> {
    const versions = new Set<string>();
    for await (const id of findRunIdsInPeriod(this.database.manager, organizationId, period)) {
      yield* this.runs.exportTree(organizationId, id, versions);
    }
    for (const version of versions) {
      const stored = await this.catalogue.version(version);
      yield {
        type: 'agent',
        version,
        definition: stored ? shownDefinition(stored.definition) : null,
      };
    }
    yield* this.log.export(this.database.manager, organizationId, period);
  }
}

function hasCopiedTurns(record: ContentRecord): boolean {
  if (record.type !== 'checkpoint' || !('body' in record)) return false;
  return (JSON.parse(record.body) as CheckpointBody).entries.some(
    (entry) => entry.type === 'started' && (entry.fork?.earlier.length ?? 0) > 0,
  );
}
