export { RunAccess } from './access/run-access';
export { AgentCatalogue, type CatalogueAgent } from './agent-catalogue';
export { AgentPublisher } from './agent-publisher';
export { versionOf } from './agent-version';
export { AgentsModule } from './agents.module';
export { Backends, type BackendSummary } from './backends';
export { SEALED_VERSIONS } from './agent.repository';
export { SEALED_BACKENDS } from './backend.repository';
export { OrganizationRules } from './organization-rules';
