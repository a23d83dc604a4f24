import { signedStatement, type ChainOwner, type TrustedKeys } from '@holdpoint/core';
import type { Checkpoint } from './checkpoint';

/** The first checkpoint of a verified chain with a signature that none of the keys made. */
export function falselySigned(
  run: ChainOwner,
  checkpoints: Checkpoint[],
  keys: TrustedKeys,
): Checkpoint | undefined {
  return checkpoints.find((checkpoint) => {
    const { signature, signedStatus, keyId } = checkpoint;
    if (!signature || !signedStatus || !keyId) return false;
    const statement = signedStatement(run, checkpoint, signedStatus, keyId);
    return !keys.hasSigned(statement, signature.toString('hex'), keyId);
  });
}
