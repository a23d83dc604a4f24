import { TenancyModule } from '@holdpoint/tenancy';
import { Module } from '@nestjs/common';
import { BrowserSessions } from './browser-sessions';
import { SessionController } from './session.controller';

@Module({
  imports: [TenancyModule],
  controllers: [SessionController],
  providers: [BrowserSessions],
})
export class SignInModule {}
