import { Refusal } from '@holdpoint/core';

const MAX_NAME_LENGTH = 100;
const MAX_EMAIL_LENGTH = 254;
const MAX_GROUPS = 100;
const MAX_AGENTS = 100;
const MAX_EXTERNAL_ID_LENGTH = 255;

/** Control characters, lone surrogates and overrides of writing direction. */
const UNPRINTABLE = /[\p{Cc}\p{Cs}\p{Bidi_Control}]/u;
const EMAIL = /^[^\s@\p{C}]+@[^\s@\p{C}]+$/u;

export function parseName(text: string, what: string): string {
  const name = text.trim().normalize();
  if (name === '' || name.length > MAX_NAME_LENGTH || UNPRINTABLE.test(name)) {
    throw new Refusal('INVALID', `${what} must have 1 to ${MAX_NAME_LENGTH} printable characters.`);
  }
  return name;
}

export function parseEmail(text: string): string {
  const email = text.trim().normalize().toLowerCase();
  if (email.length > MAX_EMAIL_LENGTH || !EMAIL.test(email)) {
    throw new Refusal('INVALID', 'The email must be an address such as approver@example.com.');
  }
  return email;
}

export function parseGroups(groups: readonly string[]): string[] {
  if (groups.length > MAX_GROUPS) {
    throw new Refusal('INVALID', `A member can be in at most ${MAX_GROUPS} groups.`);
  }
  return [...new Set(groups.map((group) => parseName(group, "A group's name")))];
}

export function parseAgentNames(names: readonly string[]): string[] {
  if (names.length > MAX_AGENTS) {
    throw new Refusal('INVALID', `A token can name at most ${MAX_AGENTS} agents.`);
  }
  return names.map((name) => parseName(name, "An agent's name"));
}

/** It is neither trimmed nor folded, which could make one of two. */
export function checkExternalId(id: string, what: string): void {
  if (id === '' || id !== id.trim() || id.length > MAX_EXTERNAL_ID_LENGTH || UNPRINTABLE.test(id)) {
    throw new Refusal(
      'INVALID',
      `${what} must have 1 to ${MAX_EXTERNAL_ID_LENGTH} printable characters, with no space at either end.`,
    );
  }
}
