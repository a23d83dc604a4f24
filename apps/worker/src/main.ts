import { runProcess } from '@holdpoint/logging';
import { NestFactory } from '@nestjs/core';
import { Shift } from './shift';
import { WorkerModule } from './worker.module';

runProcess(async (settings, logger) => {
  const app = await NestFactory.createApplicationContext(WorkerModule.with(settings), {
    logger,
    abortOnError: false,
  });
  const shift = app.get(Shift);
  await shift.begin();
  process.stdout.write('Holdpoint worker ready\n');
  return async () => {
    await shift.end();
    await app.close();
  };
});
