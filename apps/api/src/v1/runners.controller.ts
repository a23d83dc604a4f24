import { ActiveWorkers } from '@holdpoint/runs';
import { Controller, Get, Param } from '@nestjs/common';
import { Requires } from '../access/requires';
import { Operation } from '../openapi/operation';
import { RunnerStatus } from './responses';

@Controller('v1/runners')
export class RunnersController {
  constructor(private readonly workers: ActiveWorkers) {}

  /** Any worker may run any session, so every id has the same answer. */
  @Get(':id/status')
  @Operation({
    id: 'getRunnerStatus',
    summary: 'Whether any worker is alive',
    response: RunnerStatus,
  })
  @Requires('organization:get')
  async status(@Param('id') id: string): Promise<RunnerStatus> {
    return { runner_id: id, online: await this.workers.hasAny() };
  }
}
