/** Everything that the checker reads. It imports nothing from the product. */
export interface Evidence {
  told: Told;
  received: Received;
  /** The lines of an audit export of the whole period, and the key that it must verify with. */
  exported: string[];
  publicKey: string;
}

/** What the clients asked of the API, and what it answered. */
export interface Told {
  starts: Start[];
  votes: Vote[];
  endings: { runId: string; status: string; text: string; errorCode: string }[];
}

type Answer = 'accepted' | 'refused' | 'unknown';

export interface Start {
  order: string;
  runId: string;
  /** Those that the model will call for this order. */
  tools: string[];
  /** The cancels and retries that were sent, by the entry that each should leave. */
  changes: { type: string; answer: Answer }[];
}

export interface Vote {
  order: string;
  tool: string;
  holdId: string;
  kind: string;
  by: string;
  approved: boolean;
  /** Those that the approver saw, or made by an edit. */
  arguments: object;
  /** On a call in doubt: they said, or agreed, that it had happened. */
  hasResult: boolean;
  sentAt: number;
  answer: Answer;
}

/** What arrived at the shop's servers. */
export interface Received {
  calls: Delivery[];
  /** The runs that a `run.completed` webhook named. */
  completions: Set<string>;
}

export interface Delivery {
  order: string;
  tool: string;
  runId: string;
  key: string;
  arguments: object;
  at: number;
}

/** The shop's policy. A tool that is not safe to repeat is a write. */
export const QUORUM: Record<string, number> = { refund: 2, ship: 1 };
export const WRITES = ['mail', 'refund', 'ship'];

export interface Finding {
  kind: 'lost' | 'doubled' | 'unapproved' | 'redone' | 'unrecorded' | 'unverified';
  message: string;
}
