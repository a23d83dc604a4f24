import { useState } from 'react';
import { hasCode } from './api-error';
import type { Json, Operation } from './graphql';
import { useChange } from './use-graphql';

/** The version of what does not exist yet. */
export const NO_VERSION = 'none';

/** What the API says of a write that named another version than the present one. */
interface Mismatch {
  currentVersion: string;
  differences: { field: string; current: Json; proposed: Json }[];
  differenceCount: number;
}

export interface Conflict extends Mismatch {
  expectedVersion: string;
  /** Whether the person has chosen to write over the present version. */
  isAccepted: boolean;
  setAccepted: (isAccepted: boolean) => void;
}

/**
 * A mutation that names the version which its form was opened with, unless the input has one.
 * A version that is read later is never sent: only a person who has seen the conflict moves it on.
 */
export function useVersionedChange<Result, Input extends { expectedVersion?: string | null }>(
  operation: Operation<Result, { input: Input }>,
  version: string,
) {
  const change = useChange(operation);
  const [opened] = useState(version);
  const [refused, setRefused] = useState<Omit<Conflict, 'setAccepted'>>();

  function mutate(
    { input }: { input: Input },
    options: { onSuccess?: (result: Result) => void; onError?: () => void } = {},
  ) {
    const expectedVersion = input.expectedVersion ?? opened;
    const sent = refused?.isAccepted ? refused.currentVersion : expectedVersion;
    change.mutate(
      { input: { ...input, expectedVersion: sent } },
      {
        onSuccess(result) {
          setRefused(undefined);
          options.onSuccess?.(result);
        },
        onError(error) {
          const mismatch = toMismatch(error);
          if (mismatch) setRefused({ ...mismatch, expectedVersion, isAccepted: false });
          options.onError?.();
        },
      },
    );
  }

  const conflict: Conflict | undefined = refused && {
    ...refused,
    setAccepted: (isAccepted) => setRefused({ ...refused, isAccepted }),
  };
  const { data, isPending, isSuccess, reset } = change;
  const error = toMismatch(change.error) ? null : change.error;
  return { mutate, conflict, error, data, isPending, isSuccess, reset };
}

function toMismatch(error: unknown): Mismatch | undefined {
  if (!hasCode(error, 'CONFLICT') || !('currentVersion' in error.details)) return undefined;
  return error.details as unknown as Mismatch;
}
