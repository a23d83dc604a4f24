import type { Redactor } from './redaction';

/** Much ordinary text ends as some secret begins, and would lose its last letters in a cancel. */
const SHOWN_ON_TRUST = 3;

/** Redacts text that arrives in pieces. Of a secret, no more than the first characters get out. */
export class StreamRedactor {
  private undecided = '';
  /** The start of `undecided` that has been shown already. */
  private trusted = '';

  constructor(private readonly redactor: Redactor) {}

  add(text: string): void {
    this.undecided += text;
  }

  /** What may be shown now, and was not before. */
  take(): string {
    const { trusted } = this;
    const [decided, undecided] = this.redactor.split(this.undecided);
    const isShort = undecided.length <= SHOWN_ON_TRUST;
    const shown = isShort ? decided + undecided : decided;

    let repeated = 0;
    while (repeated < trusted.length && trusted[repeated] === shown[repeated]) repeated += 1;
    this.undecided = undecided;
    this.trusted = isShort ? undecided : trusted.slice(decided.length);
    return shown.slice(repeated);
  }
}
