export { HostFolders } from './host-folders';
export type { MissingDependency } from './missing-dependency';
export { McpConnections } from './mcp/connections';
export { findMissingCode } from './modules/find-missing-code';
export { argumentParser } from './arguments/parser';
export { attachTools, type AgentWithTools } from './attach-tools';
export { functionCaller, type ToolFunction } from './function/function-tool';
export { openToolbox, type ToolDependencies } from './toolbox';
