import type { Entry } from '@holdpoint/core';

/** A price is any number that an agent's author wrote, and a sum must stay finite. */
const DEAREST_WRITE_USD = 1e9;

const THIS_MONTH = `date_trunc('month', now() AT TIME ZONE 'UTC')::date`;

/** Of a run's own model calls only: a child's report and a fork's copies were counted at the source. */
export function spendIn(entries: Entry[]): number {
  const calls = entries.filter((entry) => entry.type === 'step' || entry.type === 'compacted');
  const costUsd = calls.reduce((sum, { usage }) => sum + (usage.costUsd ?? 0), 0);
  return Math.min(costUsd, DEAREST_WRITE_USD);
}

/** Part of the statement that writes the checkpoints, so each is counted exactly when it lands. */
export const RECORD_SPEND = `
  INSERT INTO new_spend (organization_id, month, cost_usd)
  SELECT moved."organizationId", ${THIS_MONTH}, sum(w.spent_usd)
  FROM moved JOIN w ON w.hash = moved."headHash"
  WHERE w.spent_usd > 0 GROUP BY 1`;

export const spendThisMonth = (organizationId: string) => `(
  SELECT coalesce(sum(cost_usd), 0)::float8
  FROM (TABLE monthly_spend UNION ALL TABLE new_spend) spend
  WHERE spend.organization_id = ${organizationId} AND spend.month = ${THIS_MONTH}
)`;
