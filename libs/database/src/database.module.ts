import { Settings } from '@holdpoint/config';
import { Module, type OnApplicationShutdown } from '@nestjs/common';
import { DataSource } from 'typeorm';
import { connect, migrate } from './connect';
import { refuseForeignDatabase } from './ownership';
import { dropSilentConnections } from './silence';

/** Provides a `DataSource` whose schema is up to date. */
@Module({
  providers: [
    {
      provide: DataSource,
      inject: [Settings],
      useFactory: async (settings: Settings) => {
        const database = await connect(settings.databaseUrl);
        await refuseForeignDatabase(database, settings);
        await migrate(database);
        // Before any run can begin here, and so be taken for one that the restore brought back.
        await database.query('SELECT notice_restore()');
        dropSilentConnections(database);
        return database;
      },
    },
  ],
  exports: [DataSource],
})
export class DatabaseModule implements OnApplicationShutdown {
  constructor(private readonly database: DataSource) {}

  async onApplicationShutdown(): Promise<void> {
    await this.database.destroy();
  }
}
