import { Field, InputType, ObjectType } from '@nestjs/graphql';
import { OrganizationInput } from '../tenancy/organization.types';

const AGENT_NAME = { nullable: true, description: 'Without it, all agents.' };
const REASON = { nullable: true, description: 'Every member who is affected can read it.' };

@ObjectType()
export class AgentPause {
  @Field(() => String, { nullable: true, description: 'Null for all agents.' })
  agentName!: string | null;

  @Field(() => String, { nullable: true })
  reason!: string | null;
}

@ObjectType()
export class PausePayload {
  @Field({ description: 'False if that pause was already there, or there was none to lift.' })
  changed!: boolean;

  @Field(() => [AgentPause], { description: "What is paused in the caller's organization now." })
  pauses!: AgentPause[];
}

@InputType()
export class ResumeAgentsInput extends OrganizationInput {
  @Field(() => String, AGENT_NAME)
  agentName?: string | null;
}

@InputType()
export class PauseAgentsInput extends ResumeAgentsInput {
  @Field(() => String, REASON)
  reason?: string | null;
}

@InputType()
export class ResumeAgentsEverywhereInput {
  @Field(() => String, AGENT_NAME)
  agentName?: string | null;
}

@InputType()
export class PauseAgentsEverywhereInput extends ResumeAgentsEverywhereInput {
  @Field(() => String, REASON)
  reason?: string | null;
}
