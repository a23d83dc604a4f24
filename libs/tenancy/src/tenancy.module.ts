import { AuditModule } from '@holdpoint/audit';
import { DatabaseModule } from '@holdpoint/database';
import { Module } from '@nestjs/common';
import { Authenticator } from './authenticator';
import { MemberTokens } from './member-tokens';
import { Members } from './members';
import { Organizations } from './organizations';
import { InvitationAcceptor } from './sign-in/invitation-acceptor';
import { Invitations } from './sign-in/invitations';
import { Passwords } from './sign-in/passwords';
import { Sessions } from './sign-in/sessions';
import { SignInLinks } from './sign-in/sign-in-links';
import { Tokens } from './tokens';

const services = [
  InvitationAcceptor,
  Authenticator,
  Invitations,
  Members,
  MemberTokens,
  Organizations,
  Passwords,
  Sessions,
  SignInLinks,
  Tokens,
];

@Module({ imports: [AuditModule, DatabaseModule], providers: services, exports: services })
export class TenancyModule {}
