import { Settings } from '@holdpoint/config';
import { DatabaseModule } from '@holdpoint/database';
import { Module } from '@nestjs/common';
import { DataSource } from 'typeorm';
import { Keyring } from './keyring';

/** A run's tag starts with the id of the key that made it. */
const KEYS_OF_LATEST_RUNS = `
  SELECT encode(substring(head_tag FOR 4), 'hex') AS id FROM runs ORDER BY runs.id DESC LIMIT 100`;

export const WRONG_KEY = {
  cause: "HOLDPOINT_SECRET_KEY is not the key that this database's runs were written with.",
  fix: 'Set it to that key, or list that key in HOLDPOINT_PREVIOUS_SECRET_KEYS.',
};

/** A process with a mistyped key would read nothing old, and write what no other can read. */
export async function isWrongKey(database: DataSource, keyring: Keyring): Promise<boolean> {
  const used = await database.query<{ id: string }[]>(KEYS_OF_LATEST_RUNS);
  return used.length > 0 && !used.some(({ id }) => keyring.has(id));
}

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
