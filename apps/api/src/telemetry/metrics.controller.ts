import { ActiveWorkers } from '@holdpoint/runs';
import { createFleetRegistry, METRICS_CONTENT_TYPE, processRegistry } from '@holdpoint/telemetry';
import { Controller, Get, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { Requires } from '../access/requires';

@Controller()
export class MetricsController {
  constructor(private readonly workers: ActiveWorkers) {}

  @Get('metrics')
  @Requires('queue:manage', { acceptsMetricsToken: true })
  async metrics(@Res() reply: FastifyReply): Promise<void> {
    const fleet = createFleetRegistry(await this.workers.getFleetStats());
    const texts = await Promise.all([fleet.metrics(), processRegistry().metrics()]);
    await reply.type(METRICS_CONTENT_TYPE).send(texts.join('\n'));
  }
}
