export { loadAgents } from './load-agents';
export { formatProblem, type Problem } from './problems';
export { diskFiles } from './reading/disk-files';
export type { FileSource } from './reading/file-source';
export { isAgentName } from './schema/agent';
export type { NamedBackend } from './load-backends';
export { loadUploadedAgent } from './upload/load-uploaded-agent';
export { readAgentForUpload } from './upload/read-agent-for-upload';
export { KEY_NAMES } from './schema/provider';
