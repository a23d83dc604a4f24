import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const LOGGING = join(__dirname, '../../dist/libs/telemetry/src/logging/logger.js');

const PROGRAM = `
  const logger = require(process.argv[1]).createLogger({ logLevel: 'info' });
  for (let line = 0; line < 100; line++) logger.warn('Too much');
  fs.truncateSync('log');
  logger.warn('There is room again');`;

test('a process outlives a log that is full, and logs again once there is room', () => {
  const cwd = mkdtempSync(join(tmpdir(), 'holdpoint-log-'));
  try {
    const limited = 'ulimit -f 1 && exec "$@" 2>>log';
    execFileSync('sh', ['-c', limited, 'sh', process.execPath, '-e', PROGRAM, LOGGING], { cwd });
    expect(JSON.parse(readFileSync(join(cwd, 'log'), 'utf8')).msg).toBe('There is room again');
  } finally {
    rmSync(cwd, { recursive: true });
  }
});
