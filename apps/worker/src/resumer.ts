import { LackingRuns } from '@holdpoint/runs';
import { Injectable } from '@nestjs/common';
import { AgentLoader } from './agent-loader';

const LONGEST_PAUSE_MS = 10_000;

/** Lets suspended runs go on once this worker finds what they lacked. */
@Injectable()
export class Resumer {
  private looks = new Map<string, { firstAt: number; nextAt: number }>();

  constructor(
    private readonly runs: LackingRuns,
    private readonly agents: AgentLoader,
  ) {}

  /** A look may start an MCP server, so what has long been missing is looked for less often. */
  async lookAgain(): Promise<void> {
    const before = this.looks;
    this.looks = new Map();
    for (const group of await this.runs.groups()) {
      const key = JSON.stringify(group);
      const now = performance.now();
      const look = before.get(key) ?? { firstAt: now, nextAt: now };
      this.looks.set(key, look);
      if (now < look.nextAt) continue;
      look.nextAt = now + Math.min((now - look.firstAt) / 10, LONGEST_PAUSE_MS);

      const { agentVersion: version, backend, organizationId, userId } = group;
      const loaded = await this.agents.load({
        version,
        backend: backend ?? undefined,
        organizationId,
        userId,
      });
      if (loaded?.kind === 'ready') await this.runs.resume(group);
    }
  }
}
