import type { Redactor } from './redaction';

/** Many words end as some secret begins, and would lose their last letters in a cancel. */
const WORD_ENDING = 3;
const ENDS_IN_LETTER = /\p{L}$/u;

/** Redacts text that arrives in pieces. What may begin a secret waits for the next piece. */
export class StreamRedactor {
  private undecided = '';
  /** The start of `undecided` that has been shown already. */
  private trusted = '';
  private isInWord = false;

  constructor(private readonly redactor: Redactor) {}

  add(text: string): void {
    this.undecided += text;
  }

  /** What may be shown now, and was not before. */
  take(): string {
    const { trusted } = this;
    const [decided, undecided] = this.redactor.split(this.undecided);
    if (decided) this.isInWord = ENDS_IN_LETTER.test(decided.slice(-2));
    const endsWord = this.isInWord && undecided.length <= WORD_ENDING;
    const shown = endsWord ? decided + undecided : decided;

    let repeated = 0;
    while (repeated < trusted.length && trusted[repeated] === shown[repeated]) repeated += 1;
    this.undecided = undecided;
    this.trusted = endsWord ? undecided : trusted.slice(decided.length);
    return shown.slice(repeated);
  }
}
