import { isIP } from 'node:net';
import { parseHostRule, type HostRule } from '@holdpoint/config';
import ipaddr from 'ipaddr.js';

type Address = ipaddr.IPv4 | ipaddr.IPv6;

const LOOPBACK = ['127.0.0.1', '::1'];
const GLOBAL_UNICAST = ipaddr.parseCIDR('2000::/3');
const NAT64 = ipaddr.parseCIDR('64:ff9b::/96');
/** Azure's platform services, which answer inside a private network on a public number. */
const WIRE_SERVER = '168.63.129.16';

export interface Destination {
  /** As in the URL: a name, or an address without brackets. */
  host: string;
  /** What the socket would connect to. */
  address: string;
  port: number;
}

export function getHostAndPort(url: URL): Omit<Destination, 'address'> {
  const port = Number(url.port || (url.protocol === 'https:' ? 443 : 80));
  return { host: url.hostname.replace(/^\[|\]$/g, ''), port };
}

/** Permits public addresses, and whatever the operator has listed. */
export function createAddressPolicy(allowHosts: string[]): (destination: Destination) => boolean {
  const rules = allowHosts.flatMap((text) => parseHostRule(text) ?? []);
  return ({ host, address, port }) => {
    if (!ipaddr.isValid(address)) return false;
    const target = unwrap(ipaddr.parse(address));
    const onPort = rules.filter((rule) => (rule.port ?? port) === port);
    return isPublic(target) || onPort.some((rule) => covers(rule, host, target));
  };
}

/** For an early refusal, with no look-up. A URL that passes is still checked when it is dialled. */
export function isClearlyBlocked(url: URL, allowHosts: string[]): boolean {
  const { host, port } = getHostAndPort(url);
  if (host !== 'localhost' && !isIP(host)) return false;
  const permits = createAddressPolicy(allowHosts);
  return !(isIP(host) ? [host] : LOOPBACK).some((address) => permits({ host, address, port }));
}

/** An IPv6 address that only carries an IPv4 one is judged as that. */
function unwrap(address: Address): Address {
  if (address instanceof ipaddr.IPv4) return address;
  const carries = address.isIPv4MappedAddress() || address.match(NAT64);
  return carries ? ipaddr.fromByteArray(address.toByteArray().slice(-4)) : address;
}

function isPublic(address: Address): boolean {
  if (address.range() !== 'unicast') return false;
  if (address instanceof ipaddr.IPv6) return address.match(GLOBAL_UNICAST);
  return address.toString() !== WIRE_SERVER;
}

function covers(rule: HostRule, host: string, address: Address): boolean {
  if (rule.kind === 'name') return rule.name === host.replace(/\.$/, '');
  const first = ipaddr.parse(rule.address);
  return first.kind() === address.kind() && address.match(first, rule.prefix);
}
