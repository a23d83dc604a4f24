import { pause } from '@holdpoint/core';
import { Periodic } from '@holdpoint/queue';
import { type DependencyGroup, RunStore } from '@holdpoint/run-store';
import { Injectable, Logger } from '@nestjs/common';
import { AgentLoader } from './agent-loader';

const LONGEST_PAUSE_MS = 10_000;
/** How long one look may keep the next from starting. */
const PATIENCE_MS = 25;

interface RecheckBackoff {
  firstAt: number;
  nextAt: number;
}

/** Lets suspended runs go on once this worker finds what they lacked. */
@Injectable()
export class DependencyWatcher {
  private readonly logger = new Logger(DependencyWatcher.name);
  private looks = new Map<string, RecheckBackoff>();

  constructor(
    private readonly store: RunStore,
    private readonly agents: AgentLoader,
  ) {}

  /** Looks go one after another, but a slow one is left to finish by itself. */
  @Periodic({ name: 'look for missing tools' })
  async recheckDependencies(): Promise<void> {
    const groups = await this.store.findDependencyGroups();
    const before = this.looks;
    this.looks = new Map();
    for (const group of groups) {
      const key = JSON.stringify(group);
      const now = performance.now();
      const looks = before.get(key) ?? { firstAt: now, nextAt: now };
      this.looks.set(key, looks);
      if (now >= looks.nextAt)
        await Promise.race([this.recheckGroup(group, looks), pause(PATIENCE_MS)]);
    }
  }

  /** A look may start an MCP server, so what has long been missing is looked for less often. */
  private async recheckGroup(group: DependencyGroup, looks: RecheckBackoff): Promise<void> {
    const { agentVersion: version, organizationId, userId } = group;
    const backend = group.backend ?? undefined;
    const subAgents = group.subAgents ?? undefined;
    looks.nextAt = Infinity;
    try {
      const loaded = await this.agents.load({
        version,
        backend,
        organizationId,
        userId,
        subAgents,
      });
      if (loaded?.kind === 'ready') await this.store.resumeGroup(group);
    } catch (err) {
      this.logger.warn({ version, err }, 'Could not look for what suspended runs lack');
    }
    const now = performance.now();
    looks.nextAt = now + Math.min((now - looks.firstAt) / 10, LONGEST_PAUSE_MS);
  }
}
