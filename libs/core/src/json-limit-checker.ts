import { LIMITS } from './limits';

const [QUOTE, BACKSLASH, COMMA, LINE_FEED] = [0x22, 0x5c, 0x2c, 0x0a];
const [LEFT_BRACKET, RIGHT_BRACKET, LEFT_BRACE, RIGHT_BRACE] = [0x5b, 0x5d, 0x7b, 0x7d];

export const TOO_MANY_VALUES = `more than ${LIMITS.jsonValues.toLocaleString('en')} values`;

/**
 * Measures JSON from its text, which may come in pieces. Once parsed, a list of empty objects takes
 * twenty times its size, so a limit on bytes alone does not protect the heap.
 */
export class JsonLimitChecker {
  /** An empty list or object counts as two. */
  values = 1;
  deepest = 0;
  private depth = 0;
  private isInString = false;
  private isEscaped = false;

  get hasTooManyValues(): boolean {
    return this.values > LIMITS.jsonValues;
  }

  add(text: string): this {
    for (let at = 0; at < text.length; at += 1) {
      const code = text.charCodeAt(at);
      if (this.isInString) this.readString(code);
      else this.readStructure(code);
    }
    return this;
  }

  /** No string spans lines, so a stray quote between two events hides nothing. */
  private readString(code: number): void {
    if (code === LINE_FEED || (code === QUOTE && !this.isEscaped)) this.isInString = false;
    this.isEscaped = code === BACKSLASH && !this.isEscaped;
  }

  private readStructure(code: number): void {
    if (code === QUOTE) this.isInString = true;
    else if (code === COMMA) this.values += 1;
    else if (code === RIGHT_BRACKET || code === RIGHT_BRACE) this.depth -= 1;
    else if (code === LEFT_BRACKET || code === LEFT_BRACE) {
      this.values += 1;
      this.depth += 1;
      this.deepest = Math.max(this.deepest, this.depth);
    }
  }
}

export function countValues(json: string): number {
  return new JsonLimitChecker().add(json).values;
}

/** Why this text should not be parsed, as the rest of a sentence. */
export function findExceededLimit(json: string): string | undefined {
  const gauge = new JsonLimitChecker().add(json);
  if (gauge.deepest > LIMITS.nesting) return `is nested more than ${LIMITS.nesting} levels deep`;
  return gauge.hasTooManyValues ? `has ${TOO_MANY_VALUES}` : undefined;
}
