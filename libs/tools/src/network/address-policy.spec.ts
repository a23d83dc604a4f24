import { parseHostRule } from '@holdpoint/config';
import { createAddressPolicy } from './address-policy';

const permits = (allowHosts: string[], address: string, host = address, port = 443) =>
  createAddressPolicy(allowHosts)({ host, address, port });

test.each([
  ...['0.0.0.0', '0.1.2.3', '10.0.0.1', '100.64.0.1', '127.0.0.1', '127.255.255.254'],
  ...['169.254.169.254', '168.63.129.16', '172.16.0.1', '172.31.255.255', '192.0.0.192'],
  ...['192.168.0.1', '198.18.0.1', '224.0.0.1', '240.0.0.1', '255.255.255.255'],
  ...['::', '::1', 'fe80::1', 'fe80::1%eth0', 'fec0::1', 'fd00:ec2::254', 'ff02::1'],
  ...['::ffff:127.0.0.1', '::ffff:a00:1', '::7f00:1', '::ffff:0:a00:1', '2002:7f00:1::'],
  ...['64:ff9b::10.0.0.1', '64:ff9b:1::808:808', '2001::1', 'not an address'],
])('%s is not public', (address) => {
  expect(permits([], address)).toBe(false);
});

test.each(['8.8.8.8', '172.32.0.1', '2606:4700::1111', '::ffff:8.8.8.8', '64:ff9b::808:808'])(
  '%s is public',
  (address) => {
    expect(permits([], address)).toBe(true);
  },
);

test.each([
  ['10.0.0.0/8', '10.9.9.9', 'shop.internal', true],
  ['10.0.0.0/8', '::ffff:10.9.9.9', 'shop.internal', true],
  ['10.0.0.0/8', 'fd00::1', 'shop.internal', false],
  ['10.0.0.0/8:443', '10.9.9.9', 'shop.internal', true],
  ['10.0.0.7', '10.0.0.8', 'shop.internal', false],
  ['10.0.0.7:8443', '10.0.0.7', '10.0.0.7', false],
  ['fd00::/8', 'fd12::1', 'shop.internal', true],
  ['[fd00::1]:443', 'fd00:0::1', 'shop.internal', true],
  ['Shop.Internal', '10.0.0.7', 'shop.internal.', true],
  ['shop.internal', '10.0.0.7', 'other.shop.internal', false],
  ['shop.internal:80', '10.0.0.7', 'shop.internal', false],
])('with %s listed, port 443 of %s as %s: %s', (rule, address, host, expected) => {
  expect(permits([rule], address, host)).toBe(expected);
});

test.each(['https://shop.example', '*.example', '10.0.0.0/33', '10.0.0', 'shop:0', 'a b', ''])(
  '%j is not a host rule',
  (text) => {
    expect(parseHostRule(text)).toBeUndefined();
  },
);
