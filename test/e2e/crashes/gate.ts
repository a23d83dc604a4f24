/** Keeps the answers of a test server waiting until the test lets them go. */
export class Gate {
  arrivals = 0;
  private isOpen = false;
  private readonly waiting: (() => void)[] = [];

  async pass(): Promise<void> {
    this.arrivals += 1;
    if (!this.isOpen) await new Promise<void>((resolve) => this.waiting.push(resolve));
  }

  letFirstThrough(): void {
    this.waiting.shift()?.();
  }

  open(): void {
    this.isOpen = true;
    for (const resolve of this.waiting.splice(0)) resolve();
  }
}
