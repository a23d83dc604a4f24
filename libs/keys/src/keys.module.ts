import { Settings } from '@holdpoint/config';
import { Module } from '@nestjs/common';
import { Keyring } from './keyring';

@Module({
  providers: [
    {
      provide: Keyring,
      inject: [Settings],
      useFactory: ({ secretKey, previousSecretKeys }: Settings) =>
        new Keyring(secretKey, previousSecretKeys),
    },
  ],
  exports: [Keyring],
})
export class KeysModule {}
