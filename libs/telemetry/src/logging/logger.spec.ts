import { Logger } from '@nestjs/common';
import { createLogger } from './logger';

let lines: object[];

beforeEach(() => {
  lines = [];
  const write = (line: string) => void lines.push(JSON.parse(line));
  Logger.overrideLogger(createLogger({ logLevel: 'info' }, { write }));
});

test('a line holds the fields and the message, and of an error only what is safe', () => {
  const err = Object.assign(new Error('no'), { code: '23505', parameters: ['hunter2'] });

  new Logger('Sweep').error({ runId: 'r1', err }, 'Could not wake %s');

  expect(lines).toEqual([
    {
      level: 'error',
      time: expect.any(String),
      pid: process.pid,
      context: 'Sweep',
      runId: 'r1',
      err: { name: 'Error', message: 'no', code: '23505' },
      msg: 'Could not wake %s',
    },
  ]);
});

test('a stack trace that Nest passes on is left out', () => {
  const error = new Error('no');

  new Logger('ExceptionsHandler').error(error.message, error.stack);
  new Logger('ExceptionsHandler').error(error);

  expect(lines).toHaveLength(2);
  expect(JSON.stringify(lines)).not.toContain(__dirname);
});

test("Nest's account of its start and lines below the level are hidden", () => {
  new Logger('InstanceLoader').log('dependencies initialized');
  new Logger('Sweep').debug('nothing due');
  new Logger('InstanceLoader').warn('trouble');

  expect(lines).toMatchObject([{ msg: 'trouble' }]);
});

test('an error does not quote the text that could not be read', async () => {
  const badJson = await Promise.resolve('my "card" is 4111')
    .then(JSON.parse)
    .catch((err: unknown) => err);
  const badValue = { code: '22P02', message: 'invalid input syntax for type uuid: "card 4111"' };

  for (const err of [badJson, badValue]) new Logger('Api').error({ err }, 'A request failed');

  expect(lines).toMatchObject([
    { err: { message: expect.stringContaining('"…" is not valid JSON') } },
    { err: { message: 'invalid input syntax for type uuid: "…"' } },
  ]);
});
