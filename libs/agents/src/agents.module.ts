import { Settings } from '@holdpoint/config';
import { DatabaseModule } from '@holdpoint/database';
import { KeysModule } from '@holdpoint/keys';
import { Module } from '@nestjs/common';
import { AgentCatalogue } from './agent-catalogue';
import { AgentRepository } from './agent.repository';
import { Backends } from './backends';

@Module({
  imports: [DatabaseModule, KeysModule],
  providers: [
    AgentRepository,
    Backends,
    {
      provide: AgentCatalogue,
      inject: [AgentRepository, Settings],
      useFactory: (repository: AgentRepository, settings: Settings) =>
        AgentCatalogue.open(repository, settings.agentPaths),
    },
  ],
  exports: [AgentCatalogue, Backends],
})
export class AgentsModule {}
