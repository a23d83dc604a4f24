import type { ConversationEntity, RunEntity } from '@holdpoint/database';
import { Conversations, readTurnPage, TurnPages, type TurnRange } from '@holdpoint/runs';
import { Args, Context, Parent, ResolveField, Resolver } from '@nestjs/graphql';
import { PageArgs } from '../graphql/connection';
import type { RequestContext } from '../graphql/request-context';
import { loaderById, RequestLoader } from '../graphql/request-loader';
import { AgentRun, AgentRunConnection } from '../runs/agent-run.type';
import { UserLoader } from '../tenancy/user-loader';
import { User } from '../tenancy/user.type';
import { Conversation, MessageConnection } from './conversation.types';

@Resolver(() => Conversation)
export class ConversationResolver {
  private readonly runsIn = new RequestLoader((actor, ranges: TurnRange[]) =>
    this.turns.runs(actor, ranges),
  );
  private readonly messagesIn = new RequestLoader((actor, ranges: TurnRange[]) =>
    this.turns.messages(actor, ranges),
  );

  constructor(
    private readonly turns: TurnPages,
    private readonly users: UserLoader,
  ) {}

  @ResolveField(() => User)
  startedBy(@Context() context: RequestContext, @Parent() conversation: ConversationEntity) {
    return this.users.of(context, conversation);
  }

  @ResolveField(() => AgentRunConnection, { description: 'Its turns, oldest first.' })
  async runs(
    @Context() context: RequestContext,
    @Parent() conversation: ConversationEntity,
    @Args() request: PageArgs,
  ) {
    const page = await readTurnPage(conversation, request, (range) =>
      this.runsIn.load(context, range),
    );
    const totalCount = () => Promise.resolve(conversation.turnCount);
    return new AgentRunConnection({ ...page, totalCount });
  }

  @ResolveField(() => MessageConnection, { description: 'What was said, oldest first.' })
  async messages(
    @Context() context: RequestContext,
    @Parent() conversation: ConversationEntity,
    @Args() request: PageArgs,
  ) {
    return new MessageConnection(
      await readTurnPage(conversation, request, (range) => this.messagesIn.load(context, range)),
    );
  }
}

@Resolver(() => AgentRun)
export class RunConversationResolver {
  private readonly byId = loaderById((actor, ids) => this.conversations.find(actor, ids));

  constructor(private readonly conversations: Conversations) {}

  @ResolveField(() => Conversation, {
    nullable: true,
    description: 'Null for a member who may read this run only because a hold names them.',
  })
  conversation(@Context() context: RequestContext, @Parent() run: RunEntity) {
    return this.byId.load(context, run.conversationId);
  }
}
