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
  starts: { order: string; runId: string }[];
  votes: Vote[];
  endings: { runId: string; status: string; text: string }[];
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
  sentAt: number;
  answer: 'accepted' | 'refused' | 'unknown';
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
