import { runProcess, startTracing, getTracing } from '@holdpoint/telemetry';
import { NestFactory } from '@nestjs/core';
import { WorkerLifecycle } from './worker-lifecycle';
import { WorkerModule } from './worker.module';

runProcess(async (settings, logger) => {
  const app = await NestFactory.createApplicationContext(WorkerModule.with(settings), {
    logger,
    abortOnError: false,
  });
  // A promise that one tool leaves behind must not put every other run's calls in doubt.
  process.on('unhandledRejection', (err) => {
    logger.error({ err }, 'A promise was left to reject');
  });
  await startTracing(settings.tracing, 'holdpoint-worker');
  const lifecycle = app.get(WorkerLifecycle);
  await lifecycle.start();
  process.stdout.write('Holdpoint worker ready\n');
  return async () => {
    await lifecycle.stop();
    await app.close();
    await getTracing()?.stop();
  };
});
