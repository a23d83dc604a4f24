import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { readEnvFile } from './env-file';

const folder = mkdtempSync(join(tmpdir(), 'holdpoint-env-'));
const clean = 'PORT=80\nNAME=café au lait\n';

afterAll(() => rmSync(folder, { recursive: true }));

test.each([
  ['a byte order mark', Buffer.from(`\ufeff${clean}`)],
  ['UTF-16, little-endian', Buffer.from(`\ufeff${clean}`, 'utf16le')],
  ['UTF-16, big-endian', Buffer.from(`\ufeff${clean}`, 'utf16le').swap16()],
  ['CRLF', Buffer.from(clean.replaceAll('\n', '\r\n'))],
  ['shell syntax', Buffer.from(`# mine\nexport PORT='80' # http\n  NAME = "café au lait"`)],
])('a file with %s reads like a clean one', (_, bytes) => {
  writeFileSync(join(folder, '.env'), bytes);

  expect(readEnvFile(join(folder, '.env'))).toEqual({ PORT: '80', NAME: 'café au lait' });
});

test('a missing file and a folder set nothing', () => {
  expect([readEnvFile(join(folder, 'absent')), readEnvFile(folder)]).toEqual([{}, {}]);
});
