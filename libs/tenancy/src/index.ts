export type { Actor } from './actor';
export { Authenticator } from './authenticator';
export { MemberTokens } from './member-tokens';
export { Members, toMemberVersion } from './members';
export { Organizations } from './organizations';
export {
  type Action,
  authorize,
  can,
  createForbiddenRefusal,
  isAction,
  canUseAgent,
} from './permissions';
export { buildPersonSql } from './actor';
export { type MemberRequest, type ProvisionedMember, Provisioning } from './provisioning';
export { TenancyModule } from './tenancy.module';
export { Tokens } from './tokens';
export {
  buildOwnTurnFilter,
  buildRunAccessFilter,
  buildTurnAccessFilter,
  buildAccessFilter,
} from './access-filters';
export { includesHost } from './secrets/hosts';
export { type OpenSecrets, type SecretOwners, SecretValues } from './secrets/secret-values';
export { SECRET_SCOPES, Secrets, type SecretScope, type SecretSummary } from './secrets/secrets';
export { SECRET_PREFIX } from './token-secret';
export { SEALED_SECRETS } from './secrets/secret-values';
export { checkVersion, toVersion, type VersionedWrite } from './versions/versions';
export { OrganizationEditor } from './organization-editor';
export { InvitationAcceptor } from './sign-in/invitation-acceptor';
export type { AttemptSource, Device } from './sign-in/sign-in-throttle';
export { Invitations, toInvitationVersion } from './sign-in/invitations';
export { Passwords } from './sign-in/passwords';
export { type OpenedSession, Sessions } from './sign-in/sessions';
export { type LinkRequest, SignInLinks } from './sign-in/sign-in-links';
