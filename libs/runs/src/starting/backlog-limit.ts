import { LIMITS, Refusal } from '@holdpoint/core';
import { Batcher } from '@holdpoint/database';
import { Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';

/** Each process may use this share of an organization's room before it counts again. */
const SHARE = 1 / 16;

const COUNT_UNFINISHED = `
  SELECT (
    SELECT count(*)::integer FROM runs
    WHERE organization_id = o.id
      AND status IN ('PENDING', 'RUNNING', 'SUSPENDED', 'AWAITING_APPROVAL')
  ) AS count, o.id
  FROM unnest($1::uuid[]) AS o (id)`;

/** Bounds an organization's unfinished runs, without counting them for every start. */
@Injectable()
export class BacklogLimit {
  private readonly allowances = new Map<string, number>();
  private readonly counts: Batcher<string, number>;

  constructor(database: DataSource) {
    this.counts = new Batcher(async (ids) => {
      const rows = await database.query<{ id: string; count: number }[]>(COUNT_UNFINISHED, [
        [...new Set(ids)],
      ]);
      return ids.map((id) => rows.find((row) => row.id === id)?.count ?? 0);
    });
  }

  async admit(organizationId: string): Promise<void> {
    let allowance = this.allowances.get(organizationId) ?? 0;
    if (allowance <= 0) {
      const unfinished = await this.counts.add(organizationId);
      allowance = Math.ceil((LIMITS.unfinishedRuns - unfinished) * SHARE);
    }
    if (allowance <= 0) {
      const limit = LIMITS.unfinishedRuns.toLocaleString('en');
      throw new Refusal('INVALID', `The organization is at its limit of ${limit} unfinished runs.`);
    }
    this.allowances.set(organizationId, allowance - 1);
  }
}
