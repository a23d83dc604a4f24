import type { Delta } from '@holdpoint/core';
import { ModelFault } from './model-fault';

const MAX_CHARACTERS = 4_000_000;

/** What a model has said so far, passed on as it comes and kept within the size limit. */
export class Transcript {
  readonly said = { text: '', reasoning: '' };
  private characters = 0;

  constructor(private readonly onDelta: (delta: Delta) => void) {}

  say(kind: Delta['kind'], text: unknown): void {
    if (!text) return;
    if (typeof text !== 'string') {
      throw new ModelFault('invalid_response', `The answer's ${kind} is not a string`);
    }
    this.count(text.length);
    this.said[kind] += text;
    this.onDelta({ kind, text });
  }

  /** For what is part of the answer without being shown, such as arguments. */
  count(characters: number): void {
    this.characters += characters;
    if (this.characters > MAX_CHARACTERS) {
      throw new ModelFault('invalid_response', `The answer passed ${MAX_CHARACTERS} characters`);
    }
  }
}
