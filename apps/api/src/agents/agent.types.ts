import type { Json } from '@holdpoint/core';
import { Field, InputType, Int, ObjectType, PickType } from '@nestjs/graphql';
import { JsonScalar } from '../graphql/scalars';
import { Node } from '../node/node.type';
import { VersionedInput } from '../tenancy/organization.types';

@ObjectType({ implements: Node })
export class Agent extends Node {
  @Field()
  name!: string;

  @Field({ description: 'Changes whenever the definition does. To give as `expectedVersion`.' })
  version!: string;
}

@ObjectType({ description: "An entry of the server's backends.yaml." })
export class Backend {
  @Field()
  name!: string;

  @Field(() => String, { nullable: true })
  label?: string;

  @Field()
  model!: string;
}

@InputType()
export class PublishAgentInput extends VersionedInput {
  @Field({ description: 'The agent file, in YAML or JSON.' })
  source!: string;

  @Field(() => JsonScalar, {
    nullable: true,
    description: "The text of the other files in the agent's folder, by relative path.",
  })
  files?: Json;
}

@ObjectType()
export class PublishAgentPayload {
  @Field()
  agent!: Agent;

  @Field(() => String, { nullable: true, description: 'Null if the name was new.' })
  replacedVersion?: string;

  @Field(() => [String])
  warnings!: string[];
}

@ObjectType()
class FileProblem {
  @Field({ description: 'The source is config.yaml.' })
  file!: string;

  @Field(() => Int)
  line!: number;

  @Field()
  message!: string;
}

@ObjectType()
export class AgentCheck {
  @Field(() => String, { nullable: true, description: 'Null if there is an error.' })
  name?: string;

  @Field(() => [FileProblem])
  errors!: FileProblem[];

  @Field(() => [FileProblem])
  warnings!: FileProblem[];
}

@InputType()
export class DeleteAgentInput extends VersionedInput {
  @Field()
  name!: string;
}

@ObjectType()
export class DeleteAgentPayload extends PickType(DeleteAgentInput, ['name'], ObjectType) {}
