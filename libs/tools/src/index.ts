export { HostFolders } from './host-folders';
export type { Lack } from './lack';
export { McpConnections } from './mcp/connections';
export { lacksInCode } from './modules/lacks-in-code';
export { argumentParser } from './arguments/parser';
export { equip, type Equipped } from './equip';
export { functionCaller, type ToolFunction } from './function/function-tool';
export { openToolbox } from './toolbox';
