import { Settings } from '@holdpoint/config';
import { Module } from '@nestjs/common';
import { Keyring } from './keyring';

@Module({
  providers: [
    {
      provide: Keyring,
      inject: [Settings],
      useFactory: (settings: Settings) =>
        new Keyring(settings.secretKey, settings.previousSecretKeys),
    },
  ],
  exports: [Keyring],
})
export class KeysModule {}
