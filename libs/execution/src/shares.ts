import { NIL } from 'uuid';

/** How one worker's slots are shared among organizations, and whose turn came last. */
export class Shares {
  private readonly held = new Map<string, number>();
  private lastServed: string = NIL;

  /** As `PICK_RUNS` takes them. */
  parameters(): [organizationIds: string[], held: number[], lastServed: string] {
    return [[...this.held.keys()], [...this.held.values()], this.lastServed];
  }

  /** Takes the organization of each run of one claim. */
  add(organizationIds: string[]): void {
    for (const id of organizationIds) this.held.set(id, (this.held.get(id) ?? 0) + 1);
    // Turns go up the ids, and then start again from the lowest.
    const sorted = organizationIds.toSorted();
    const last = sorted.findLast((id) => id <= this.lastServed) ?? sorted.at(-1);
    this.lastServed = last ?? this.lastServed;
  }

  remove(organizationId: string): void {
    const left = (this.held.get(organizationId) ?? 0) - 1;
    if (left > 0) this.held.set(organizationId, left);
    else this.held.delete(organizationId);
  }
}
