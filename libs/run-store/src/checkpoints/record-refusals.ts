import { Refusal } from '@holdpoint/core';
import type { Unverified } from './checkpoint-chain';

export class ErasedRecord extends Refusal {
  constructor() {
    super('CONFLICT', 'The run was erased, so nothing can go on from it.');
  }
}

export class UnverifiedRecord extends Refusal {
  constructor(
    readonly runId: string,
    readonly record: Unverified,
  ) {
    super('CONFLICT', `The run's record does not verify: ${record.problem}.`);
  }
}

export class UnreadableRecord extends Refusal {
  constructor() {
    super('CONFLICT', "The run's record does not verify, so its events cannot be read.");
  }
}

export function isAltered(error: unknown): error is UnverifiedRecord {
  return error instanceof UnverifiedRecord && error.record.kind === 'altered';
}
