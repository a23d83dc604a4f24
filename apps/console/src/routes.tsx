import type { ComponentType } from 'react';
import type { RouteObject } from 'react-router';
import { InboxPage } from './inbox/inbox-page';
import { NoSuchPage, RouteError, ScreenUnavailable } from './shell/route-error';
import { Shell } from './shell/shell';
import { Loading } from './ui/states';

/** A screen whose code is fetched when it is first opened. The router shows no error if that fails. */
function createLazyRoute(path: string, load: () => Promise<ComponentType>) {
  return { path, lazy: { Component: () => load().catch(() => ScreenUnavailable) } };
}

const settingsTabs: RouteObject[] = [
  createLazyRoute(
    '',
    async () => (await import('./settings/organization/organization-tab')).OrganizationTab,
  ),
  createLazyRoute(
    'members',
    async () => (await import('./settings/members/members-tab')).MembersTab,
  ),
  createLazyRoute('tokens', async () => (await import('./settings/tokens/tokens-tab')).TokensTab),
  createLazyRoute(
    'secrets',
    async () => (await import('./settings/secrets/secrets-tab')).SecretsTab,
  ),
  createLazyRoute('rules', async () => (await import('./settings/rules/rules-tab')).RulesTab),
  createLazyRoute(
    'webhooks',
    async () => (await import('./settings/webhooks/webhooks-tab')).WebhooksTab,
  ),
  createLazyRoute(
    'webhooks/:webhookId',
    async () => (await import('./settings/webhooks/webhook-page')).WebhookPage,
  ),
];

const signedOut: RouteObject[] = [
  createLazyRoute('sign-in', async () => (await import('./sign-in/sign-in-page')).SignInPage),
  createLazyRoute('sign-in/link', async () => (await import('./sign-in/link-page')).LinkPage),
  createLazyRoute(
    'invitation',
    async () => (await import('./sign-in/invitation-page')).InvitationPage,
  ),
];

const signedIn: RouteObject[] = [
  { index: true, Component: InboxPage },

  createLazyRoute('runs', async () => (await import('./runs/runs-page')).RunsPage),
  createLazyRoute('runs/:runId', async () => (await import('./run/run-page')).RunPage),

  createLazyRoute('chat/:conversationId?', async () => (await import('./chat/chat-page')).ChatPage),
  createLazyRoute('agents', async () => (await import('./agents/agents-page')).AgentsPage),
  createLazyRoute('agents/_new', async () => (await import('./agents/publish-page')).NewAgentPage),
  createLazyRoute('agents/:name', async () => (await import('./agents/agent-page')).AgentPage),
  createLazyRoute(
    'agents/:name/edit',
    async () => (await import('./agents/publish-page')).EditAgentPage,
  ),

  createLazyRoute(
    'schedules',
    async () => (await import('./schedules/schedules-page')).SchedulesPage,
  ),
  createLazyRoute('overview', async () => (await import('./overview/overview-page')).OverviewPage),
  createLazyRoute('workers', async () => (await import('./workers/workers-page')).WorkersPage),

  {
    ...createLazyRoute(
      'settings',
      async () => (await import('./settings/settings-page')).SettingsPage,
    ),
    children: settingsTabs,
  },

  createLazyRoute('account', async () => (await import('./sign-in/password-page')).PasswordPage),

  { path: '*', Component: NoSuchPage },
];

export const routes: RouteObject[] = [
  {
    ErrorBoundary: RouteError,
    HydrateFallback: Loading,
    children: [
      ...signedOut,
      { Component: Shell, children: [{ ErrorBoundary: RouteError, children: signedIn }] },
    ],
  },
];
