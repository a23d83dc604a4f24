import { isIP } from 'node:net';
import { addressPolicy, hostAndPort } from './address-policy';

const LOOPBACK = ['127.0.0.1', '::1'];

/** For an early refusal, with no look-up. A URL that passes is still checked when it is dialled. */
export function isClearlyBlocked(url: URL, allowHosts: string[]): boolean {
  const { host, port } = hostAndPort(url);
  if (host !== 'localhost' && !isIP(host)) return false;
  const permits = addressPolicy(allowHosts);
  return !(isIP(host) ? [host] : LOOPBACK).some((address) => permits({ host, address, port }));
}
