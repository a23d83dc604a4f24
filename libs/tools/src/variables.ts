/** Reads `${NAME}` for an agent's tools, and keeps track of what is unset and what is secret. */
export class Variables {
  readonly unset = new Set<string>();
  readonly secrets = new Set<string>();

  constructor(private readonly variable: (name: string) => string | undefined) {}

  /** Trimmed, because a value pasted into a file or a secret store often ends in a newline. */
  read(name: string): string {
    const value = this.variable(name)?.trim() ?? '';
    if (!value) this.unset.add(name);
    return value;
  }

  /** A server may echo a credential with or without its scheme. */
  markSecret(...values: string[]): void {
    for (const value of values.filter(Boolean)) {
      this.secrets.add(value).add(value.replace(/^(bearer|basic|token) +/i, ''));
    }
  }
}
