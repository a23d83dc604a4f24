export const TOOLS = {
  lookup: 'Answers at once',
  refund: 'Needs approval',
  stall: 'Never answers the first time, and is safe to call again',
};

export const TOOL_PARAMETERS = {
  type: 'object',
  properties: { task: { type: 'number' }, note: { type: 'string' } },
  required: ['task', 'note'],
};

export const PROMPT = 'Use the tools, then answer.';

/** Sent as the user's message, in JSON. It tells the model what to do in that run. */
export interface Task {
  id: number;
  /** Model steps. Each but the last calls the tool once. */
  steps: number;
  tool: keyof typeof TOOLS;
  resultBytes: number;
  /** Without it, the answer comes at once. */
  pace?: Pace;
}

/** An answer in pieces, with a pause before each. */
export interface Pace {
  pieces: number;
  pieceBytes: number;
  pauseMs: number;
}

export type Milestone = 'first step' | 'first token' | 'last step' | 'call 1' | 'call 2';

export interface Tally {
  steps: number;
  calls: number;
}

export type WorldMessage =
  { task: number; milestone: Milestone; atMs: number } | { tallies: [number, Tally][] };

/** The system's monotonic clock, which all processes share. */
export function nowMs(): number {
  return Number(process.hrtime.bigint()) / 1e6;
}
