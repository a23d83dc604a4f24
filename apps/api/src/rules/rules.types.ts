import type { Json, JsonObject } from '@holdpoint/core';
import { Field, ID, InputType, Int, ObjectType } from '@nestjs/graphql';
import { enumOf, JsonScalar } from '../graphql/scalars';
import { ExpectedVersion, VERSION } from '../graphql/version-fields';
import { OrganizationInput } from '../tenancy/organization.types';

export const ActionEnum = enumOf('RuleAction', ['ASK', 'DENY']);

@InputType({ isAbstract: true })
class RulesInput extends OrganizationInput {
  @Field(() => JsonScalar, { description: "A list, as under `rules` in an agent's file." })
  rules!: Json;
}

@InputType()
export class SetOrganizationRulesInput extends RulesInput {
  @ExpectedVersion()
  expectedVersion?: string | null;
}

@ObjectType()
export class SetOrganizationRulesPayload {
  @Field(() => JsonScalar)
  rules!: object[];

  @Field(VERSION)
  rulesVersion!: string;
}

@InputType()
export class PreviewRulesInput extends RulesInput {
  @Field(() => String, { nullable: true, description: "Only this agent's runs." })
  agentName?: string | null;
}

@ObjectType({ description: 'A past call or message that the rules would have held or denied.' })
class RuleMatch {
  @Field(() => ID)
  runId!: string;

  @Field()
  agentName!: string;

  @Field(() => String, { nullable: true, description: 'Null for a message.' })
  toolCallId?: string;

  @Field(() => String, { nullable: true })
  toolName?: string;

  @Field(() => JsonScalar)
  arguments!: JsonObject;

  @Field(() => ActionEnum)
  action!: 'ASK' | 'DENY';

  @Field(() => [String])
  ruleNames!: string[];

  @Field(() => [String], {
    description: 'Those of them that match only because their condition could not be evaluated.',
  })
  unevaluatedRuleNames!: string[];

  @Field(() => String, { nullable: true })
  reason?: string;
}

@ObjectType()
export class RulesPreview {
  @Field(() => Int, { description: 'How many calls and messages the rules were tried on.' })
  examined!: number;

  @Field(() => [RuleMatch], { description: 'Newest first.' })
  matches!: RuleMatch[];

  @Field({ description: 'False if a limit was reached before the oldest run.' })
  isComplete!: boolean;
}
