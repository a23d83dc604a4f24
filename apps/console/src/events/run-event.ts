import type { RunEvent } from '../../../../libs/client/src/run-event';

export type { RunEvent };

export type EventOf<Type extends RunEvent['type']> = Extract<RunEvent, { type: Type }>;
