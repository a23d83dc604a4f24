import { isStorable, Refusal } from '@holdpoint/core';

const LABEL_CHARACTERS = 255;

export function checkLabel(name: string, text: string): void {
  if (text === '' || text.length > LABEL_CHARACTERS || !isStorable(text)) {
    throw new Refusal('INVALID', `${name} must be text of 1 to ${LABEL_CHARACTERS} characters.`);
  }
}
