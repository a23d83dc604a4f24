import { Settings } from '@holdpoint/config';
import { DatabaseModule } from '@holdpoint/database';
import { KeysModule } from '@holdpoint/keys';
import { Module } from '@nestjs/common';
import { AgentCatalogue } from './agent-catalogue';
import { AgentRepository } from './agent.repository';

@Module({
  imports: [DatabaseModule, KeysModule],
  providers: [
    AgentRepository,
    {
      provide: AgentCatalogue,
      inject: [AgentRepository, Settings],
      useFactory: (repository: AgentRepository, settings: Settings) =>
        AgentCatalogue.open(repository, settings.agentPaths),
    },
  ],
  exports: [AgentCatalogue],
})
export class AgentsModule {}
