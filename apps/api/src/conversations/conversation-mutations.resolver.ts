import { RunStarter } from '@holdpoint/runs';
import type { Actor } from '@holdpoint/tenancy';
import { Context, Field, ID, InputType, Int, Mutation, Resolver } from '@nestjs/graphql';
import { Requires } from '../access/requires';
import { Input, IsId } from '../graphql/validation';
import { AgentRunInput } from '../runs/agent-run.inputs';
import { AgentRunPayload } from '../runs/agent-run.type';

const REPEATABLE = 'Repeating a request with its key returns the run that it first made.';

@InputType()
class SendMessageInput {
  @Field(() => ID)
  @IsId()
  conversationId!: string;

  @Field()
  message!: string;

  @Field(() => [ID], { nullable: true, description: 'Your own uploads to POST /v1/files.' })
  fileIds?: string[] | null;

  @Field(() => String, { nullable: true, description: REPEATABLE })
  idempotencyKey?: string | null;
}

@InputType()
class ForkAgentRunInput extends AgentRunInput {
  @Field(() => Int, { description: 'How many steps to copy. With 0, only the message is copied.' })
  afterStep!: number;

  @Field(() => String, { nullable: true, description: 'Without it, the copied turn goes on.' })
  message?: string | null;

  @Field(() => String, { nullable: true, description: "Without it, the original's." })
  backend?: string | null;

  @Field(() => String, { nullable: true, description: REPEATABLE })
  idempotencyKey?: string | null;
}

@Resolver()
export class ConversationMutationsResolver {
  constructor(private readonly starter: RunStarter) {}

  @Mutation(() => AgentRunPayload, {
    description: "Adds a turn to one's own conversation. It waits for those before it to finish.",
  })
  @Requires('agent:run:create')
  async sendMessage(
    @Context('actor') actor: Actor,
    @Input() input: SendMessageInput,
  ): Promise<AgentRunPayload> {
    return { agentRun: await this.starter.send(actor, input) };
  }

  @Mutation(() => AgentRunPayload, {
    description: "Begins a conversation from a settled step of one's own run, repeating no call.",
  })
  @Requires('agent:run:create')
  async forkAgentRun(
    @Context('actor') actor: Actor,
    @Input() input: ForkAgentRunInput,
  ): Promise<AgentRunPayload> {
    return { agentRun: await this.starter.fork(actor, input) };
  }
}
