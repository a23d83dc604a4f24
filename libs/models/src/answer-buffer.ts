import { type Delta, JsonLimitChecker, TOO_MANY_VALUES } from '@holdpoint/core';
import { ModelFault } from './model-fault';

const MAX_CHARACTERS = 4_000_000;

/** What a model has said so far, passed on as it comes and kept within the size limit. */
export class AnswerBuffer {
  readonly said = { text: '', reasoning: '' };
  private readonly parts = new JsonLimitChecker();
  private characters = 0;

  constructor(private readonly onDelta: (delta: Delta) => void) {}

  emitText(kind: Delta['kind'], text: unknown): void {
    if (!text) return;
    if (typeof text !== 'string') {
      throw new ModelFault('invalid_response', `The answer's ${kind} is not a string`);
    }
    this.count(text.length);
    this.said[kind] += text;
    this.onDelta({ kind, text });
  }

  /** For a part of the provider's own output, which is kept until the answer ends. */
  keep<Part extends object>(part: Part): Part {
    if (this.parts.add(JSON.stringify(part)).hasTooManyValues) {
      throw new ModelFault('invalid_response', `The answer has ${TOO_MANY_VALUES}`);
    }
    return part;
  }

  /** For what is part of the answer without being shown, such as arguments. */
  count(characters: number): void {
    this.characters += characters;
    if (this.characters > MAX_CHARACTERS) {
      throw new ModelFault('invalid_response', `The answer passed ${MAX_CHARACTERS} characters`);
    }
  }
}
