import { isIP, isIPv4 } from 'node:net';
import { SettingsError } from './environment';

export type HostRule = { port?: number } & (
  | { kind: 'name'; name: string }
  /** A single address is a range of full length. */
  | { kind: 'range'; address: string; prefix: number }
);

const WITH_PORT = /^(?:\[(?<bracketed>[^\]]+)\]|(?<plain>[^:]+))(?::(?<port>\d{1,5}))?$/;
const RANGE = /^(?<address>[^/]+)(?:\/(?<prefix>\d{1,3}))?$/;
/** A URL reads a name that ends in a number as an IPv4 address. */
const NAME = /^(?:[\w-]+\.)*(?!\d+$|0x[\da-f]*$)[\w-]+$/;
const MAX_NAME_LENGTH = 253;
const MAX_PORT = 65_535;

/** Reads `shop.internal`, `10.0.0.7:8080`, `10.0.0.0/8`, `fd00::/8` or `[::1]:8080`. */
export function parseHostRule(text: string): HostRule | undefined {
  const parts = WITH_PORT.exec(text)?.groups;
  const host = (parts?.bracketed ?? parts?.plain ?? text).toLowerCase().replace(/\.$/, '');
  const port = parts?.port === undefined ? undefined : Number(parts.port);
  if (port !== undefined && (port < 1 || port > MAX_PORT)) return undefined;
  if (host.length <= MAX_NAME_LENGTH && NAME.test(host)) return { kind: 'name', name: host, port };

  const { address = '', prefix } = RANGE.exec(host)?.groups ?? {};
  if (!isIP(address) || address.includes('%')) return undefined;
  const bits = isIP(address) === 4 ? 32 : 128;
  const length = Number(prefix ?? bits);
  return length <= bits ? { kind: 'range', address, prefix: length, port } : undefined;
}

/** Of names, only localhost counts: any other can be made to resolve elsewhere. */
export function isLoopback(host: string): boolean {
  return isIPv4(host) ? host.startsWith('127.') : ['localhost', '::1', '[::1]'].includes(host);
}

export function requireLoopback(host: string, subject: string): void {
  if (isLoopback(host)) return;
  throw new SettingsError(
    `${subject} lets anyone who can connect act as the owner, so HOST must be a loopback address, such as 127.0.0.1.`,
  );
}
