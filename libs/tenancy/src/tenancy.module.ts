import { AuditModule } from '@holdpoint/audit';
import { DatabaseModule } from '@holdpoint/database';
import { Module } from '@nestjs/common';
import { Authenticator } from './authenticator';
import { Members } from './members';
import { Organizations } from './organizations';
import { Sessions } from './sign-in/sessions';
import { SignInLinks } from './sign-in/sign-in-links';
import { Tokens } from './tokens';

const services = [Authenticator, Members, Organizations, Sessions, SignInLinks, Tokens];

@Module({ imports: [AuditModule, DatabaseModule], providers: services, exports: services })
export class TenancyModule {}
