import type { Line } from '../../output/line';

/** Where a chat's words come from. A read gives undefined when nobody is there, or on abort. */
export interface Input {
  /** Whether a person is at a terminal, and would rather wait than be sent away. */
  readonly isAttended: boolean;
  /** May have been typed ahead. */
  readMessage(signal: AbortSignal): Promise<string | undefined>;
  /** A key or a short line. Nothing that came before the question was shown counts. */
  readChoice(
    question: Line,
    signal: AbortSignal,
    isFollowUp?: boolean,
  ): Promise<string | undefined>;
  /** A line of text. Nothing that came before the question was shown counts. */
  readReply(prompt: string, signal: AbortSignal, isFollowUp?: boolean): Promise<string | undefined>;
  /** Drops the piped messages that have arrived and were not read, and counts them. */
  dropUnread?(): number;
  /** Prints without disturbing what is being typed. */
  announce(line: Line): void;
  close(): void;
}
