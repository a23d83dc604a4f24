import type { ComponentType } from 'react';
import type { RouteObject } from 'react-router';
import { InboxPage } from './inbox/inbox-page';
import { NoSuchPage, RouteError, ScreenUnavailable } from './shell/route-error';
import { Shell } from './shell/shell';
import { Loading } from './ui/states';

/** A screen whose code is fetched when it is first opened. The router shows no error if that fails. */
function screen(path: string, load: () => Promise<ComponentType>) {
  return { path, lazy: { Component: () => load().catch(() => ScreenUnavailable) } };
}

const settingsTabs: RouteObject[] = [
  screen(
    '',
    async () => (await import('./settings/organization/organization-tab')).OrganizationTab,
  ),
  screen('members', async () => (await import('./settings/members/members-tab')).MembersTab),
  screen('tokens', async () => (await import('./settings/tokens/tokens-tab')).TokensTab),
  screen('secrets', async () => (await import('./settings/secrets/secrets-tab')).SecretsTab),
  screen('rules', async () => (await import('./settings/rules/rules-tab')).RulesTab),
  screen('webhooks', async () => (await import('./settings/webhooks/webhooks-tab')).WebhooksTab),
  screen(
    'webhooks/:webhookId',
    async () => (await import('./settings/webhooks/webhook-page')).WebhookPage,
  ),
];

const signedOut: RouteObject[] = [
  screen('sign-in', async () => (await import('./sign-in/sign-in-page')).SignInPage),
  screen('sign-in/link', async () => (await import('./sign-in/link-page')).LinkPage),
  screen('invitation', async () => (await import('./sign-in/invitation-page')).InvitationPage),
];

const signedIn: RouteObject[] = [
  { index: true, Component: InboxPage },

  screen('runs', async () => (await import('./runs/runs-page')).RunsPage),
  screen('runs/:runId', async () => (await import('./run/run-page')).RunPage),

  screen('chat/:conversationId?', async () => (await import('./chat/chat-page')).ChatPage),
  screen('agents', async () => (await import('./agents/agents-page')).AgentsPage),
  screen('agents/_new', async () => (await import('./agents/publish-page')).NewAgentPage),
  screen('agents/:name', async () => (await import('./agents/agent-page')).AgentPage),
  screen('agents/:name/edit', async () => (await import('./agents/publish-page')).EditAgentPage),

  screen('schedules', async () => (await import('./schedules/schedules-page')).SchedulesPage),
  screen('overview', async () => (await import('./overview/overview-page')).OverviewPage),
  screen('workers', async () => (await import('./workers/workers-page')).WorkersPage),

  {
    ...screen('settings', async () => (await import('./settings/settings-page')).SettingsPage),
    children: settingsTabs,
  },

  screen('account', async () => (await import('./sign-in/password-page')).PasswordPage),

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
