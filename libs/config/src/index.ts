export { loadClientSettings, loadDatabaseUrl, type ClientSettings } from './client-settings';
export { loadLocalSettings, loadMachine, type LocalSettings, type Machine } from './local-settings';
export { loadSecretKeys, loadSettings, secretsIn, Settings } from './settings';
export { type HostRule, parseHostRule } from './host-rule';
export { isLoopback, requireLoopback } from './loopback';
export { Environment } from './environment';
export type { TracingSettings } from './tracing-settings';
export { isSlipFor } from './is-slip-for';
export { savedText } from './saved-text';
