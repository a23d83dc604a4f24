import { KeysModule } from '@holdpoint/keys';
import { TenancyModule } from '@holdpoint/tenancy';
import { Module } from '@nestjs/common';
import { BrowserSessions, KnownDevices } from './browser-sessions';
import { IdentityProvider } from './identity-provider';
import { PasswordController } from './password.controller';
import { PendingSignIns, ProviderController } from './provider.controller';
import { SessionController } from './session.controller';

@Module({
  imports: [KeysModule, TenancyModule],
  controllers: [PasswordController, ProviderController, SessionController],
  providers: [BrowserSessions, IdentityProvider, KnownDevices, PendingSignIns],
})
export class SignInModule {}
