import { parseHostRule } from '@holdpoint/config';
import { Refusal } from '@holdpoint/core';

const MAX_HOSTS = 20;

/** Spelt as a URL spells them, so that comparing text is enough. */
export function parseHosts(entries: readonly string[]): string[] {
  if (entries.length > MAX_HOSTS) {
    throw new Refusal('INVALID', `A secret can list at most ${MAX_HOSTS} hosts.`);
  }
  return [...new Set(entries.map((entry) => parseHost(entry.trim())))];
}

export function includesHost(hosts: readonly string[], { hostname, port, protocol }: URL): boolean {
  const withPort = `${hostname}:${port || (protocol === 'https:' ? 443 : 80)}`;
  return hosts.includes(hostname) || hosts.includes(withPort);
}

function parseHost(entry: string): string {
  const rule = entry.includes('/') ? undefined : parseHostRule(entry);
  if (!rule) {
    throw new Refusal(
      'INVALID',
      'Each host must be a name or an address, such as shop.example or shop.example:8443, with no scheme, path or wildcard.',
    );
  }
  const host = rule.kind === 'name' ? rule.name : rule.address;
  const hostname = host.includes(':') ? new URL(`http://[${host}]`).hostname : host;
  return rule.port === undefined ? hostname : `${hostname}:${rule.port}`;
}
