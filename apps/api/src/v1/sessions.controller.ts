import { AgentCatalogue } from '@holdpoint/agents';
import { encodeCursor } from '@holdpoint/database';
import { Conversations } from '@holdpoint/runs';
import { Body, Controller, Get, Headers, Param, Patch, Post, Query, Req } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { Requires } from '../access/requires';
import { Operation } from '../openapi/operation';
import { Item, Session, Snapshot } from './responses';
import { listOf, listShape, toPage, createUnknownCursorRefusal } from './lists';
import { ItemsQuery, NewSession, SessionChange, SessionsQuery } from './requests';
import { SessionViews } from './session-views';
import { flattenItem } from './turn-translator';

@Controller('v1/sessions')
export class SessionsController {
  constructor(
    private readonly catalogue: AgentCatalogue,
    private readonly conversations: Conversations,
    private readonly views: SessionViews,
  ) {}

  @Post()
  @Operation({
    id: 'createSession',
    summary: 'Begin a session',
    header: 'Idempotency-Key',
    body: NewSession,
    status: 201,
    response: Snapshot,
  })
  @Requires('agent:run:create')
  async create(
    @Req() { actor }: FastifyRequest,
    @Body() { agent_id: agent, title }: NewSession,
    @Headers('idempotency-key') idempotencyKey?: string,
  ): Promise<Snapshot> {
    const agentName = (await this.catalogue.findById(actor, agent))?.name ?? agent;
    let conversation = await this.conversations.create(actor, { agentName, idempotencyKey });
    if (title && conversation.title === null) {
      conversation = await this.conversations.update(actor, conversation.id, { title });
    }
    return this.views.getSnapshot(actor, conversation);
  }

  @Get()
  @Operation({
    id: 'listSessions',
    summary: 'The sessions that you may see',
    query: SessionsQuery,
    response: listShape(Session),
  })
  @Requires('agent:run:list')
  async list(@Req() { actor }: FastifyRequest, @Query() query: SessionsQuery) {
    const { limit, after, order, agent_name: agentName } = query;
    const previous = after === undefined ? undefined : await this.views.find(actor, after);
    if (after !== undefined && !previous) throw createUnknownCursorRefusal();
    const page = await this.conversations.listPage(
      actor,
      { agentName },
      {
        first: limit,
        after: previous && encodeCursor(previous),
        direction: order === 'asc' ? 'ASC' : 'DESC',
      },
    );
    const conversations = page.edges.map(({ node }) => node);
    return listOf(await this.views.listSummaries(actor, conversations), await page.hasNextPage());
  }

  @Get(':id')
  @Operation({
    id: 'getSession',
    summary: 'A session with its items and what it waits for',
    response: Snapshot,
  })
  @Requires('agent:run:get')
  async get(@Req() { actor }: FastifyRequest, @Param('id') id: string): Promise<Snapshot> {
    return this.views.getSnapshot(actor, await this.views.require(actor, id));
  }

  @Patch(':id')
  @Operation({
    id: 'updateSession',
    summary: 'Set the title or the runner id',
    body: SessionChange,
    response: Snapshot,
  })
  @Requires('agent:run:create')
  async update(
    @Req() { actor }: FastifyRequest,
    @Param('id') id: string,
    @Body() { title, runner_id: runnerId }: SessionChange,
  ): Promise<Snapshot> {
    await this.views.require(actor, id);
    // Omnigent's clients clear a field with an empty string.
    const change = {
      title: title === '' ? null : title,
      runnerId: runnerId === '' ? null : runnerId,
    };
    return this.views.getSnapshot(actor, await this.conversations.update(actor, id, change));
  }

  @Get(':id/items')
  @Operation({
    id: 'listItems',
    summary: "A session's messages, calls and outputs",
    query: ItemsQuery,
    response: listShape(Item.loose()),
  })
  @Requires('agent:run:get')
  async items(
    @Req() { actor }: FastifyRequest,
    @Param('id') id: string,
    @Query() page: ItemsQuery,
  ) {
    const items = await this.views.listItems(actor, await this.views.require(actor, id));
    if (page.order === 'desc') items.reverse();
    return toPage(items.map(flattenItem), page);
  }
}
