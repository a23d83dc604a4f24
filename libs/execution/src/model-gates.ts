import type { ModelGate } from '@holdpoint/core';
import { Injectable } from '@nestjs/common';
import { BackendPauses } from './backend-pauses';
import { MonthlyLimits } from './monthly-limits';

/** Puts the limits that runs share in front of a run's model calls. */
@Injectable()
export class ModelGates {
  constructor(
    private readonly limits: MonthlyLimits,
    private readonly pauses: BackendPauses,
  ) {}

  for(organizationId: string, account: string | undefined): ModelGate {
    return {
      hasMonthlyLimit: () => this.limits.isSet(organizationId),
      isAtMonthlyLimit: () => this.limits.isReached(organizationId),
      takeTurn: async () => (account ? this.pauses.takeTurn(account) : 0),
      pauseBackend: async (retryAfterMs) => !account || this.pauses.begin(account, retryAfterMs),
    };
  }

  async review(): Promise<void> {
    await this.pauses.review();
    await this.limits.review();
  }
}
