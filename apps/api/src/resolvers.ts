import { AgentDefinitionResolver } from './agents/agent-definition.resolver';
import { AgentResolver, OrganizationAgentsResolver } from './agents/agent.resolver';
import {
  ConversationMutationsResolver,
  ConversationResolver,
  OrganizationConversationsResolver,
  RunConversationResolver,
} from './conversations/conversation.resolver';
import { ErasureResolver } from './erasure/erasure.resolver';
import { RunEventsResolver } from './events/run-events.resolver';
import { LimitsResolver } from './limits/limits.resolver';
import { NodeResolver } from './node/node.resolver';
import { OverviewResolver } from './overview/overview.resolver';
import { OrganizationPausesResolver, PauseResolver } from './pauses/pause.resolver';
import { RulesResolver } from './rules/rules.resolver';
import { AgentRunResolver } from './runs/agent-run.resolver';
import { OrganizationRunsResolver } from './runs/organization-runs.resolver';
import { PendingApprovalResolver } from './runs/pending-approval.resolver';
import { RunInspectionResolver } from './runs/run-inspection.resolver';
import { RunMutationsResolver } from './runs/run-mutations.resolver';
import {
  OrganizationSchedulesResolver,
  RunScheduleResolver,
  ScheduleMutationsResolver,
  ScheduleResolver,
} from './schedules/schedule.resolver';
import { InvitationResolver, OrganizationInvitationsResolver } from './tenancy/invitation.resolver';
import { MemberTokenResolver } from './tenancy/member-token.resolver';
import { MemberResolver, OrganizationMembersResolver } from './tenancy/member.resolver';
import { OrganizationResolver } from './tenancy/organization.resolver';
import { SecretResolver } from './tenancy/secret.resolver';
import { OrganizationTokensResolver, TokenResolver } from './tenancy/token.resolver';
import { ViewerResolver } from './tenancy/viewer.resolver';
import { OrganizationWebhooksResolver, WebhookResolver } from './webhooks/webhook.resolver';
import { WorkersResolver } from './workers/workers.resolver';

export const resolvers = [
  AgentDefinitionResolver,
  AgentResolver,
  AgentRunResolver,
  ConversationMutationsResolver,
  ConversationResolver,
  ErasureResolver,
  LimitsResolver,
  InvitationResolver,
  OrganizationInvitationsResolver,
  MemberResolver,
  NodeResolver,
  OrganizationAgentsResolver,
  OrganizationConversationsResolver,
  OrganizationMembersResolver,
  OrganizationPausesResolver,
  OrganizationResolver,
  OrganizationRunsResolver,
  OrganizationSchedulesResolver,
  MemberTokenResolver,
  OrganizationTokensResolver,
  OverviewResolver,
  RulesResolver,
  OrganizationWebhooksResolver,
  RunConversationResolver,
  PauseResolver,
  PendingApprovalResolver,
  RunEventsResolver,
  RunInspectionResolver,
  RunMutationsResolver,
  RunScheduleResolver,
  ScheduleMutationsResolver,
  ScheduleResolver,
  SecretResolver,
  TokenResolver,
  ViewerResolver,
  WebhookResolver,
  WorkersResolver,
];
