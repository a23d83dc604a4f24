import type { Person } from '@holdpoint/core';

/** People with the same address are the same person. */
export function toPerson({ email = 'member@example.com', ...rest }: Partial<Person> = {}): Person {
  return { id: email, email, role: 'MEMBER', groups: [], ...rest };
}

export const OWNER = toPerson({ email: 'owner@example.com', role: 'OWNER' });
