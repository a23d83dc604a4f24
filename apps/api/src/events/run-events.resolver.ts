import { LIMITS, Refusal } from '@holdpoint/core';
import { getPageSize, type RunEntity } from '@holdpoint/database';
import { RunFeed } from '@holdpoint/runs';
import { type Actor, createForbiddenRefusal } from '@holdpoint/tenancy';
import {
  Args,
  Context,
  Field,
  ID,
  Int,
  ObjectType,
  Parent,
  ResolveField,
  Resolver,
  Subscription,
} from '@nestjs/graphql';
import { Requires } from '../access/requires';
import { Datetime, JsonScalar } from '../graphql/scalars';
import { AgentRun, ToolCall } from '../runs/agent-run.type';
import type { SourceEvent, SubscriptionContext } from './subscribe';

@ObjectType()
class AgentRunEvent {
  @Field(() => Int, { description: 'From 1 in each run, with no gaps.' })
  sequence!: number;

  @Field()
  type!: string;

  @Field(() => JsonScalar)
  payload!: object;

  @Field(() => ToolCall, { nullable: true, description: 'The call as it stood at this event.' })
  toolCall!: ToolCall | null;

  @Field(() => Datetime)
  createdAt!: Date;
}

const AFTER = { type: () => Int, nullable: true, defaultValue: 0 };

@Resolver(() => AgentRun)
export class RunEventsResolver {
  constructor(private readonly feed: RunFeed) {}

  /** Needs no loader: the feed gathers the reads of all runs into shared statements. */
  @ResolveField(() => [AgentRunEvent])
  async events(
    @Context('actor') actor: Actor,
    @Parent() run: RunEntity,
    @Args('after', AFTER) after: number,
    @Args('first', { type: () => Int, nullable: true, defaultValue: LIMITS.pageSize })
    first: number,
  ): Promise<AgentRunEvent[]> {
    const range = { after: parseSequence(after), first: getPageSize({ first }) };
    return (await this.feed.readPages(actor, [run], range)).flat();
  }

  @Subscription(() => AgentRunEvent, {
    description: 'Events after a sequence number, then live ones. Ends when the run has finished.',
  })
  @Requires('agent:run:get')
  async *agentRunEvents(
    @Context() { actor, signal }: SubscriptionContext,
    @Args('agentRunId', { type: () => ID }) runId: string,
    @Args('after', AFTER) after: number,
  ): AsyncGenerator<SourceEvent> {
    const { id } = await this.feed.find(actor, runId);
    for await (const event of this.feed.follow(actor, id, {
      after: parseSequence(after),
      signal,
    })) {
      yield { actor, root: { agentRunEvents: event } };
    }
  }

  @Subscription(() => AgentRun, {
    description: 'Each run that the caller may see, as it stands after a change.',
  })
  @Requires('agent:run:list')
  async *agentRunChanged(
    @Context() { actor, signal }: SubscriptionContext,
    @Args('organizationId', { type: () => ID }) organizationId: string,
  ): AsyncGenerator<SourceEvent> {
    if (organizationId !== actor.organizationId) throw createForbiddenRefusal('agent:run:list');
    for await (const change of this.feed.watchOrganization(actor, signal)) {
      yield { actor: change.actor, root: { agentRunChanged: change.run } };
    }
  }
}

function parseSequence(after: number | null): number {
  if (after === null || after >= 0) return after ?? 0;
  throw new Refusal('INVALID', "after must be an event's sequence number, or 0 for all events.");
}
