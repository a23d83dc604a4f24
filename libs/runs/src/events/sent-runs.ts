import type { RunEntity } from '@holdpoint/database';

export type RunVersion = Pick<RunEntity, 'id' | 'updatedAt' | 'headNumber'>;

/** What one reader was sent lately, so that catching up does not repeat it. */
export class SentRuns {
  private readonly versions = new Map<string, RunVersion>();

  add({ id, updatedAt, headNumber }: RunVersion): void {
    this.versions.set(id, { id, updatedAt, headNumber });
  }

  unsentIds(changed: RunVersion[]): string[] {
    return changed.filter((run) => !this.has(run)).map(({ id }) => id);
  }

  forgetBefore(time: Date): void {
    for (const { id, updatedAt } of this.versions.values()) {
      if (updatedAt < time) this.versions.delete(id);
    }
  }

  private has({ id, updatedAt, headNumber }: RunVersion): boolean {
    const sent = this.versions.get(id);
    return sent?.headNumber === headNumber && sent.updatedAt.getTime() === updatedAt.getTime();
  }
}
