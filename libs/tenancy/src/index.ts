export type { Actor } from './actor';
export { Authenticator } from './authenticator';
export { Members } from './members';
export { Organizations } from './organizations';
export { type Action, authorize, can, forbidden, isAction } from './permissions';
export { type MemberRequest, type ProvisionedMember, Provisioning } from './provisioning';
export { TenancyModule } from './tenancy.module';
export { Tokens } from './tokens';
export { withinReach } from './within-reach';
