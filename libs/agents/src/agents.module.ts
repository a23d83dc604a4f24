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
import { BackendRepository, Backends } from './backends';
import { OperatorFiles, readOperatorFiles } from './operator-files';
import { OrganizationRules } from './organization-rules';
import { Prices } from './prices';

const services = [AgentInspector, AgentPublisher, Backends, OrganizationRules, Prices, RunAccess];

@Module({
  imports: [DatabaseModule, KeysModule, TenancyModule],
  providers: [
    ...services,
    AgentRepository,
    BackendRepository,
    { provide: OperatorFiles, inject: [Settings], useFactory: readOperatorFiles },
    {
      provide: AgentCatalogue,
      inject: [AgentRepository, OperatorFiles],
      useFactory: (repository: AgentRepository, files: OperatorFiles) =>
        AgentCatalogue.open(repository, files.agents),
    },
  ],
  exports: [...services, AgentCatalogue],
})
export class AgentsModule {}
