import { OrganizationRules } from '@holdpoint/agents';
import type { Json, JsonObject } from '@holdpoint/core';
import { RulePreviews } from '@holdpoint/runs';
import type { Actor } from '@holdpoint/tenancy';
import {
  Context,
  Field,
  ID,
  InputType,
  Int,
  Mutation,
  ObjectType,
  Query,
  ResolveField,
  Resolver,
} from '@nestjs/graphql';
import { Requires } from '../access/requires';
import { type RequestContext, createSharedLoader } from '../graphql/request-loader';
import { createEnumType, JsonScalar } from '../graphql/scalars';
import { Input } from '../graphql/validation';
import { ExpectedVersion, VERSION } from '../graphql/version-fields';
import { Organization, OrganizationInput } from '../tenancy/organization.types';

export const ActionEnum = createEnumType('RuleAction', ['ASK', 'DENY']);

@InputType({ isAbstract: true })
class RulesInput extends OrganizationInput {
  @Field(() => JsonScalar, { description: "A list, as under `rules` in an agent's file." })
  rules!: Json;
}

@InputType()
class SetOrganizationRulesInput extends RulesInput {
  @ExpectedVersion()
  expectedVersion?: string | null;
}

@ObjectType()
class SetOrganizationRulesPayload {
  @Field(() => JsonScalar)
  rules!: object[];

  @Field(VERSION)
  rulesVersion!: string;
}

@InputType()
class PreviewRulesInput extends RulesInput {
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
class RulesPreview {
  @Field(() => Int, { description: 'How many calls and messages the rules were tried on.' })
  examined!: number;

  @Field(() => [RuleMatch], { description: 'Newest first.' })
  matches!: RuleMatch[];

  @Field({ description: 'False if a limit was reached before the oldest run.' })
  isComplete!: boolean;
}

/** An operation can afford only one. */
const PREVIEW_COST = 10_000;

@Resolver(() => Organization)
export class RulesResolver {
  private readonly lists = createSharedLoader((actor) =>
    this.organizationRules.list(actor, actor.organizationId),
  );

  constructor(
    private readonly organizationRules: OrganizationRules,
    private readonly previews: RulePreviews,
  ) {}

  @ResolveField(() => JsonScalar, { description: "They apply on top of every agent's own." })
  async rules(@Context() context: RequestContext): Promise<object[]> {
    return (await this.lists.load(context)).rules;
  }

  /** From the same read as `rules`, so that it never vouches for a list that was not shown. */
  @ResolveField(() => String, VERSION)
  async rulesVersion(@Context() context: RequestContext): Promise<string> {
    return (await this.lists.load(context)).rulesVersion;
  }

  @Mutation(() => SetOrganizationRulesPayload, { description: 'Replaces all of them.' })
  @Requires('organization:write')
  setOrganizationRules(
    @Context('actor') actor: Actor,
    @Input() input: SetOrganizationRulesInput,
  ): Promise<SetOrganizationRulesPayload> {
    return this.organizationRules.replace(actor, input);
  }

  @Query(() => RulesPreview, {
    description: "What these rules would have held or denied in the organization's latest runs.",
    complexity: PREVIEW_COST,
  })
  @Requires('organization:write')
  previewRules(
    @Context('actor') actor: Actor,
    @Input() input: PreviewRulesInput,
  ): Promise<RulesPreview> {
    return this.previews.preview(actor, input);
  }
}
