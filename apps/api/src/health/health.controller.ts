import { setTimeout as delay } from 'node:timers/promises';
import { Refusal } from '@holdpoint/core';
import { Controller, Get } from '@nestjs/common';
import { DataSource } from 'typeorm';
import { Requires } from '../access/requires';

const READY_TIMEOUT_MS = 2000;

@Controller()
export class HealthController {
  constructor(private readonly database: DataSource) {}

  @Get('health')
  @Requires('nothing')
  health() {
    return { status: 'ok' };
  }

  /** Redis is left out: without it, runs and decisions are still accepted. */
  @Get('ready')
  @Requires('nothing')
  async ready() {
    const answers = await Promise.race([
      this.database.query('SELECT 1').then(
        () => true,
        () => false,
      ),
      delay(READY_TIMEOUT_MS, false, { ref: false }),
    ]);
    if (!answers) throw new Refusal('UNAVAILABLE', 'The database does not answer.');
    return { status: 'ok' };
  }
}
