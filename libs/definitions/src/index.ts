export { loadAgents } from './load-agents';
export { formatProblem, type Problem } from './problems';
export { diskFiles } from './reading/disk-files';
export { isAgentName } from './schema/agent';
