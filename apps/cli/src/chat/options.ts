export interface ChatOptions {
  path?: string;
  server?: string;
  token?: string;
  agent?: string;
  prompt?: string;
  model?: string;
  continue?: boolean;
  resume?: string;
}

/** Ends the command as wrongly used. */
export type Refuse = (problem: string) => never;
