// The build rewrites a lib's path only in a static import, and commands load this one lazily.
export { readAgentForUpload } from '@holdpoint/definitions';
