import { Conversations } from '@holdpoint/runs';
import type { Actor } from '@holdpoint/tenancy';
import { Args, Context, Field, InputType, ResolveField, Resolver } from '@nestjs/graphql';
import { PageArgs } from '../graphql/connection';
import { Organization } from '../tenancy/organization.types';
import { ConversationConnection } from './conversation.types';

@InputType({ description: 'A conversation must meet every condition that is given.' })
class ConversationFilter {
  @Field(() => String, { nullable: true })
  agentName?: string | null;

  @Field(() => Boolean, { nullable: true, description: 'If true, those that the caller began.' })
  mine?: boolean | null;
}

@Resolver(() => Organization)
export class OrganizationConversationsResolver {
  constructor(private readonly all: Conversations) {}

  @ResolveField(() => ConversationConnection, {
    description: 'The conversations that the caller may see, newest first.',
  })
  async conversations(
    @Context('actor') actor: Actor,
    @Args() page: PageArgs,
    @Args('filter', { nullable: true }) filter?: ConversationFilter,
  ) {
    return new ConversationConnection(await this.all.page(actor, filter ?? {}, page));
  }
}
