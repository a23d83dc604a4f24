import { listVariableSecrets, type VariablePlace } from '@holdpoint/core';
import type { MissingDependency } from './missing-dependency';

/** Reads `${NAME}` for one tool, and keeps track of what is unset and what is secret. */
export class Variables {
  readonly secrets = new Set<string>();
  /** Whether any came from an organization or a member, and not from the worker. */
  hasTenantSecret = false;
  private readonly unset = new Set<string>();

  constructor(
    private readonly variable: (name: string) => string | undefined,
    private readonly isOrganizationAgent: boolean,
  ) {}

  /** Trimmed, because a value pasted into a file or a secret store often ends in a newline. */
  read(name: string, place: VariablePlace): string {
    const value = this.variable(name)?.trim() ?? '';
    if (!value) this.unset.add(name);
    this.markSecret(...listVariableSecrets(name, value, place));
    if (this.isTenantSecret(name)) {
      this.hasTenantSecret = true;
      this.markSecret(value);
    }
    return value;
  }

  /** A server may echo a credential with or without its scheme. */
  markSecret(...values: string[]): void {
    for (const value of values.filter(Boolean)) {
      this.secrets.add(value).add(value.replace(/^(bearer|basic|token) +/i, ''));
    }
  }

  listMissing(): MissingDependency[] {
    return [...this.unset].map((name) => ({
      kind: 'secret',
      name,
      isLocal: !this.isTenantSecret(name),
    }));
  }

  private isTenantSecret(name: string): boolean {
    return this.isOrganizationAgent || /^(org|user)\./.test(name);
  }
}
