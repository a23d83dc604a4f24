import { authorize, type Actor } from '@holdpoint/tenancy';
import { Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';
import { spendThisMonth } from './spend-statements';

const READ = `SELECT ${spendThisMonth('$1')} AS "costUsd"`;

@Injectable()
export class MonthlySpend {
  constructor(private readonly database: DataSource) {}

  /** In dollars, since the calendar month began in UTC. */
  async of(actor: Actor): Promise<number> {
    authorize(actor, 'limit:get');
    const [row] = await this.database.query<[{ costUsd: number }]>(READ, [actor.organizationId]);
    return row.costUsd;
  }
}
