import { AgentCatalogue } from '@holdpoint/agents';
import { Conversations, RunListing } from '@holdpoint/runs';
import { type Actor, Members, Tokens } from '@holdpoint/tenancy';
import { Args, ArgsType, Context, Field, ID, Query, Resolver } from '@nestjs/graphql';
import { Requires } from '../access/requires';
import { type RequestContext, RequestLoader } from '../graphql/request-loader';
import { IsId, validated } from '../graphql/validation';
import { Node, type TypedNode } from './node.type';

@ArgsType()
class NodeArgs {
  @Field(() => ID)
  @IsId()
  id!: string;
}

type Finder = (actor: Actor, ids: string[]) => Promise<{ id: string }[]>;

@Resolver()
export class NodeResolver {
  private readonly nodes = new RequestLoader((actor, ids: string[]) => this.find(actor, ids));

  /** An id does not tell its type, so these are tried in turn, the likeliest first. */
  private readonly finders: Record<string, Finder> = {
    Organization: (actor) => Promise.resolve([{ id: actor.organizationId }]),
    AgentRun: (actor, ids) => this.runs.find(actor, ids),
    Conversation: (actor, ids) => this.conversations.find(actor, ids),
    Agent: async (actor, ids) => {
      const agents = await Promise.all(ids.map((id) => this.agents.findVisible(actor, id)));
      return agents.filter((agent) => agent !== undefined);
    },
    User: (actor, ids) => this.members.findUsers(actor, ids),
    Member: (actor, ids) => this.members.find(actor, ids),
    Token: (actor, ids) => this.tokens.find(actor, ids),
  };

  constructor(
    private readonly runs: RunListing,
    private readonly conversations: Conversations,
    private readonly agents: AgentCatalogue,
    private readonly members: Members,
    private readonly tokens: Tokens,
  ) {}

  @Query(() => Node, {
    nullable: true,
    description: 'Null if there is no such thing, or the caller may not see it.',
  })
  @Requires('organization:get')
  node(
    @Context() context: RequestContext,
    @Args(validated) { id }: NodeArgs,
  ): Promise<TypedNode | null> {
    return this.nodes.load(context, id);
  }

  private async find(actor: Actor, ids: string[]): Promise<(TypedNode | null)[]> {
    const found = new Map<string, TypedNode>();
    for (const [__typename, find] of Object.entries(this.finders)) {
      const missing = ids.filter((id) => !found.has(id));
      if (missing.length === 0) break;
      for (const row of await find(actor, missing)) found.set(row.id, { ...row, __typename });
    }
    return ids.map((id) => found.get(id) ?? null);
  }
}
