import { Settings } from '@holdpoint/config';
import { DatabaseModule } from '@holdpoint/database';
import { Module } from '@nestjs/common';
import { DataSource } from 'typeorm';
import { Keyring } from './keyring';
import { isWrongKey, WRONG_KEY } from './wrong-key';

@Module({
  imports: [DatabaseModule],
  providers: [
    {
      provide: Keyring,
      inject: [Settings, DataSource],
      async useFactory(settings: Settings, database: DataSource) {
        const keyring = new Keyring(settings.secretKey, settings.previousSecretKeys);
        if (await isWrongKey(database, keyring)) {
          throw new Error(`${WRONG_KEY.cause} ${WRONG_KEY.fix}`);
        }
        return keyring;
      },
    },
  ],
  exports: [Keyring],
})
export class KeysModule {}
