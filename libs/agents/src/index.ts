export { AgentCatalogue, type CatalogueAgent } from './agent-catalogue';
export { AgentsModule } from './agents.module';
export { Backends } from './backends';
