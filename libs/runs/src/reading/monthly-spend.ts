import { isPartialThisMonth, type Spend, spendThisMonth } from '@holdpoint/run-store';
import { type Actor, authorize } from '@holdpoint/tenancy';
import { Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';

const READ = `SELECT ${spendThisMonth('$1')} AS "costUsd", ${isPartialThisMonth('$1')} AS "isPartial"`;

@Injectable()
export class MonthlySpend {
  constructor(private readonly database: DataSource) {}

  /** Since the calendar month began in UTC. */
  async of(actor: Actor): Promise<Spend> {
    authorize(actor, 'limit:get');
    const [row] = await this.database.query<[Spend]>(READ, [actor.organizationId]);
    return row;
  }
}
