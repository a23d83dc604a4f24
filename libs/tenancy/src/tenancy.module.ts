import { AuditModule } from '@holdpoint/audit';
import {
  DatabaseModule,
  InvitationEntity,
  MemberEntity,
  OrganizationEntity,
  SignInAttemptEntity,
  TokenEntity,
  UserEntity,
} from '@holdpoint/database';
import { Module } from '@nestjs/common';
import { TypeOrmModule } from '@nestjs/typeorm';
import { Authenticator } from './authenticator';
import { MemberTokens } from './member-tokens';
import { Members } from './members';
import { OrganizationEditor } from './organization-editor';
import { Organizations } from './organizations';
import { InvitationAcceptor } from './sign-in/invitation-acceptor';
import { Invitations } from './sign-in/invitations';
import { Passwords } from './sign-in/passwords';
import { Sessions } from './sign-in/sessions';
import { SignInLinks } from './sign-in/sign-in-links';
import { SignInThrottle } from './sign-in/sign-in-throttle';
import { Tokens } from './tokens';

const services = [
  InvitationAcceptor,
  Authenticator,
  Invitations,
  Members,
  MemberTokens,
  OrganizationEditor,
  Organizations,
  Passwords,
  Sessions,
  SignInLinks,
  Tokens,
];

@Module({
  imports: [
    AuditModule,
    DatabaseModule,
    TypeOrmModule.forFeature([
      InvitationEntity,
      MemberEntity,
      OrganizationEntity,
      SignInAttemptEntity,
      TokenEntity,
      UserEntity,
    ]),
  ],
  providers: [...services, SignInThrottle],
  exports: services,
})
export class TenancyModule {}
