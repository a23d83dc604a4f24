import { Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';
import { IS_ALIVE } from '../working/workers';

const FIND_ONE = `SELECT FROM workers WHERE ${IS_ALIVE} LIMIT 1`;

@Injectable()
export class LivingWorkers {
  constructor(private readonly database: DataSource) {}

  async exist(): Promise<boolean> {
    return (await this.database.query<unknown[]>(FIND_ONE)).length > 0;
  }
}
