export { AgentCatalogue, type CatalogueAgent } from './agent-catalogue';
export type { AgentVersion } from './agent-version';
export { AgentsModule } from './agents.module';
export { backendOf, chooseBackend, type BackendChoice } from './choose-backend';
