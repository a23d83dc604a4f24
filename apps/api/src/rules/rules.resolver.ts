import { OrganizationRules } from '@holdpoint/agents';
import { RulePreviews } from '@holdpoint/runs';
import type { Actor } from '@holdpoint/tenancy';
import { Context, Mutation, Query, ResolveField, Resolver } from '@nestjs/graphql';
import { Requires } from '../access/requires';
import { type RequestContext, sharedLoader } from '../graphql/request-loader';
import { JsonScalar } from '../graphql/scalars';
import { Input } from '../graphql/validation';
import { VERSION } from '../graphql/version-fields';
import { Organization } from '../tenancy/organization.types';
import {
  PreviewRulesInput,
  RulesPreview,
  SetOrganizationRulesInput,
  SetOrganizationRulesPayload,
} from './rules.types';

/** An operation can afford only one. */
const PREVIEW_COST = 10_000;

@Resolver(() => Organization)
export class RulesResolver {
  private readonly lists = sharedLoader((actor) =>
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
