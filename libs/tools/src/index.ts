export { HostFolders } from './host-folders';
export type { Lack } from './lack';
export { McpConnections } from './mcp/connections';
export { lacksInCode } from './modules/lacks-in-code';
export { loadHooks } from './modules/load-hooks';
export { outputFormat } from './output';
export { skillsAppendix } from './skills';
export { openToolbox, type Toolbox } from './toolbox';
export { argumentParser } from './arguments/parser';
