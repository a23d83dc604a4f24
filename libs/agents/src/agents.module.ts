import { Settings } from '@holdpoint/config';
import { DatabaseModule } from '@holdpoint/database';
import { KeysModule } from '@holdpoint/keys';
import { TenancyModule } from '@holdpoint/tenancy';
import { Module } from '@nestjs/common';
import { RunAccess } from './access/run-access';
import { AgentCatalogue } from './agent-catalogue';
import { AgentInspector } from './agent-inspector';
import { AgentPublisher } from './agent-publisher';
import { AgentRepository } from './agent.repository';
import { BackendRepository } from './backend.repository';
import { Backends } from './backends';
import { OperatorFiles, readOperatorFiles } from './operator-files';
import { OrganizationRules } from './organization-rules';
import { Prices } from './prices';

@Module({
  imports: [DatabaseModule, KeysModule, TenancyModule],
  providers: [
    AgentInspector,
    AgentPublisher,
    AgentRepository,
    BackendRepository,
    Backends,
    OrganizationRules,
    Prices,
    RunAccess,
    {
      provide: OperatorFiles,
      inject: [Settings],
      useFactory: (settings: Settings) => readOperatorFiles(settings),
    },
    {
      provide: AgentCatalogue,
      inject: [AgentRepository, OperatorFiles],
      useFactory: (repository: AgentRepository, files: OperatorFiles) =>
        AgentCatalogue.open(repository, files.agents),
    },
  ],
  exports: [
    AgentCatalogue,
    AgentInspector,
    AgentPublisher,
    Backends,
    OrganizationRules,
    Prices,
    RunAccess,
  ],
})
export class AgentsModule {}
