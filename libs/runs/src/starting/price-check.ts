import { type Choices, Prices, type Unpriced } from '@holdpoint/agents';
import { Refusal } from '@holdpoint/core';
import { Batcher } from '@holdpoint/database';
import { Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';

const WITH_LIMIT =
  'SELECT id FROM organizations WHERE id = ANY($1) AND max_monthly_cost_usd IS NOT NULL';

/** Refuses a limit in dollars that would count nothing. */
@Injectable()
export class PriceCheck {
  private readonly hasMonthlyLimit: Batcher<string, boolean>;

  constructor(
    database: DataSource,
    private readonly prices: Prices,
  ) {
    this.hasMonthlyLimit = new Batcher(async (ids) => {
      const rows = await database.query<{ id: string }[]>(WITH_LIMIT, [[...new Set(ids)]]);
      return ids.map((id) => rows.some((row) => row.id === id));
    });
  }

  async admitStart(organizationId: string, choices: Choices): Promise<void> {
    const unpriced = await this.prices.findUnpriced(choices);
    const underBudget = unpriced.find(({ hasBudget }) => hasBudget);
    if (underBudget) throw refusal(underBudget, 'budget.usd');
    const [first] = unpriced;
    if (first && (await this.hasMonthlyLimit.add(organizationId))) {
      throw refusal(first, "the organization's monthly limit");
    }
  }

  /** For a retry that gives the whole run a budget in dollars. */
  async admitBudget(choices: Choices): Promise<void> {
    const [first] = await this.prices.findUnpriced(choices);
    if (first) throw refusal(first, 'budget.usd');
  }
}

function refusal({ agentName, backend }: Unpriced, limit: string): Refusal {
  return new Refusal(
    'INVALID',
    `Agent "${agentName}" runs on "${backend}", which has no price, so ${limit} cannot count its calls. Give that backend a "price", or pick one that has it.`,
  );
}
