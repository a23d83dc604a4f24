import { type Entry, isUnpriced } from '@holdpoint/core';
import type { EntityManager } from 'typeorm';

/** A price is any number that an agent's author wrote, and a sum must stay finite. */
const DEAREST_WRITE_USD = 1e9;

const THIS_MONTH = `date_trunc('month', now() AT TIME ZONE 'UTC')::date`;

export interface Spend {
  costUsd: number;
  /** Some calls had no price, so they cost more than that. */
  isPartial: boolean;
}

/** Of a run's own model calls only: a child's report and a fork's copies were counted at the source. */
export function spendIn(entries: Entry[]): Spend {
  const calls = entries.filter((entry) => entry.type === 'step' || entry.type === 'compacted');
  const costUsd = calls.reduce((sum, { usage }) => sum + (usage.costUsd ?? 0), 0);
  const isPartial = calls.some(({ usage }) => isUnpriced(usage));
  return { costUsd: Math.min(costUsd, DEAREST_WRITE_USD), isPartial };
}

/** Part of the statement that writes the checkpoints, so each is counted exactly when it lands. */
export const RECORD_SPEND = `
  INSERT INTO new_spend (organization_id, month, cost_usd, is_partial)
  SELECT moved."organizationId", ${THIS_MONTH}, sum(w.spent_usd), bool_or(w.spent_unpriced)
  FROM moved JOIN w ON w.hash = moved."headHash"
  WHERE w.spent_usd > 0 OR w.spent_unpriced GROUP BY 1`;

export const spendThisMonth = (organizationId: string) =>
  buildThisMonthSql('coalesce(sum(cost_usd), 0)::float8', organizationId);

const buildThisMonthSql = (figure: string, organizationId: string) => `(
  SELECT ${figure}
  FROM (TABLE monthly_spend UNION ALL TABLE new_spend) spend
  WHERE spend.organization_id = ${organizationId} AND spend.month = ${THIS_MONTH}
)`;

const READ_SPEND = `
  SELECT ${spendThisMonth('$1')} AS "costUsd",
    ${buildThisMonthSql('coalesce(bool_or(is_partial), false)', '$1')} AS "isPartial"`;

export async function readMonthlySpend(manager: EntityManager, organizationId: string) {
  return (await manager.query<[Spend]>(READ_SPEND, [organizationId]))[0];
}
