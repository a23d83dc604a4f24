import type { RunEvent } from '@holdpoint/contract';

export type { RunEvent };

export type EventOf<Type extends RunEvent['type']> = Extract<RunEvent, { type: Type }>;
