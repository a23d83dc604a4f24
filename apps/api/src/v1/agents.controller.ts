import { AgentCatalogue } from '@holdpoint/agents';
import { Controller, Get, Query, Req } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { Requires } from '../access/requires';
import { parseRequest } from '../errors/parse-request';
import { type Agent, secondsOf } from './answers';
import { pageOf } from './lists';
import { ListQuery } from './requests';

@Controller('v1/agents')
export class AgentsController {
  constructor(private readonly catalogue: AgentCatalogue) {}

  @Get()
  @Requires('agent:list')
  async list(@Req() { actor }: FastifyRequest, @Query() query: unknown) {
    const page = parseRequest(ListQuery, query);
    const agents = (await this.catalogue.list(actor)).map(({ id, name, definition }): Agent => ({
      id,
      name,
      description: definition.description,
      created_at: secondsOf(creationOf(id)),
    }));
    return pageOf(agents, page);
  }
}

/** The id is a version 7 UUID, whose first 48 bits are the time at which it was made. */
function creationOf(id: string): Date {
  return new Date(parseInt(id.replace('-', '').slice(0, 12), 16));
}
