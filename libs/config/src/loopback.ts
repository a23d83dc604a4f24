import { isIPv4 } from 'node:net';
import { SettingsError } from './settings-error';

/** No other name counts, because whoever owns it decides what it resolves to. */
export function isLoopback(host: string): boolean {
  return isIPv4(host) ? host.startsWith('127.') : ['localhost', '::1', '[::1]'].includes(host);
}

export function requireLoopback(host: string, subject: string): void {
  if (isLoopback(host)) return;
  throw new SettingsError(
    `${subject} lets anyone who can connect act as the owner, so HOST must be a loopback address, such as 127.0.0.1.`,
  );
}
