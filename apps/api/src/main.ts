import './heap-growth';
import type { AddressInfo } from 'node:net';
import { runProcess, startTracing, getTracing } from '@holdpoint/telemetry';
import { createApi } from './create-api';

runProcess(async (settings, logger) => {
  await startTracing(settings.tracing, 'holdpoint-api');
  const app = await createApi(settings, logger);
  await app.listen(settings.port, settings.host);

  const { port } = app.getHttpServer().address() as AddressInfo;
  const host = settings.host.includes(':') ? `[${settings.host}]` : settings.host;
  process.stdout.write(`Holdpoint API ready at http://${host}:${port}\n`);
  return async () => {
    await app.close();
    await getTracing()?.stop();
  };
});
