import type { CheckpointRecord, ContentRecord } from '@holdpoint/audit';
import { Keyring, trustedKeys } from '@holdpoint/keys';
import {
  type Checkpoint,
  CheckpointChain,
  contentOf,
  findChildRuns,
  findFalseSignature,
  findRun,
  parseBody,
} from '@holdpoint/run-store';
import { Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';

type VerifiedRun =
  | { checkpoints: Checkpoint[]; childIds: Set<string>; agentVersions: string[] }
  | { problem: string };

/** Turns runs into an export's records. It holds one run at a time, and verifies it first. */
@Injectable()
export class RunExporter {
  constructor(
    private readonly database: DataSource,
    private readonly chain: CheckpointChain,
    private readonly keyring: Keyring,
  ) {}

  /** The run and then its descendants. Adds the agent versions that they used to the set. */
  async *exportTree(
    organizationId: string,
    id: string,
    versions: Set<string>,
  ): AsyncGenerator<ContentRecord, undefined> {
    // A set grows while it is walked, and takes no run twice.
    const tree = new Set([id]);
    for (const runId of tree) {
      const run = await this.read(organizationId, runId);
      if ('problem' in run) {
        yield { type: 'unverified', record: `run ${runId}`, problem: run.problem };
        continue;
      }
      yield { type: 'run', id: runId, checkpoints: run.checkpoints.length };
      for (const checkpoint of run.checkpoints) yield toRecord(checkpoint);
      for (const version of run.agentVersions) versions.add(version);
      for (const childId of run.childIds) tree.add(childId);
    }
  }

  /** In one snapshot, so that an erasure is seen whole or not at all. */
  private read(organizationId: string, id: string): Promise<VerifiedRun> {
    return this.database.transaction('REPEATABLE READ', async (manager) => {
      const run = await findRun(manager, { organizationId, id });
      if (!run) return { problem: 'it was deleted' };
      const chain = await this.chain.load(manager, run);
      const { checkpoints } = chain;
      if (chain.kind === 'altered' || chain.kind === 'unreadable') return chain;
      const forged = findFalseSignature(run, checkpoints, await trustedKeys(manager, this.keyring));
      if (forged) return { problem: `checkpoint ${forged.number} has a false signature` };

      // Both sources are needed: a deleted child is only in the entries, and an erased run has none.
      const children = await findChildRuns(manager, { organizationId }, [id]);
      const entries = chain.kind === 'verified' ? chain.entries : [];
      const delegated = entries.flatMap((entry) =>
        entry.type === 'delegated' ? [entry.childId] : [],
      );
      return {
        checkpoints,
        childIds: new Set([...delegated, ...children.map((child) => child.id)]),
        agentVersions: entries.flatMap((entry) =>
          entry.type === 'started' ? [entry.agent.version] : [],
        ),
      };
    });
  }
}

function toRecord(checkpoint: Checkpoint): CheckpointRecord {
  const { number, format, signedStatus: status, keyId, signature } = checkpoint;
  const link = {
    format,
    hash: checkpoint.hash.toString('hex'),
    ...(status &&
      keyId &&
      signature && { signed: { status, keyId, signature: signature.toString('hex') } }),
  };
  const content = contentOf(checkpoint);
  if ('digest' in content) {
    return {
      type: 'checkpoint',
      number,
      erased: true,
      ...link,
      digest: content.digest.toString('hex'),
    };
  }
  const body = content.json.toString();
  const time = new Date(parseBody(content.json).at).toISOString();
  return { type: 'checkpoint', number, time, ...link, salt: content.salt.toString('hex'), body };
}
