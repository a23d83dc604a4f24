import './heap-growth';
import type { AddressInfo } from 'node:net';
import { runProcess } from '@holdpoint/logging';
import { createApi } from './create-api';

runProcess(async (settings, logger) => {
  const app = await createApi(settings, logger);
  await app.listen(settings.port, settings.host);

  const { port } = app.getHttpServer().address() as AddressInfo;
  const host = settings.host.includes(':') ? `[${settings.host}]` : settings.host;
  process.stdout.write(`Holdpoint API ready at http://${host}:${port}\n`);
  return () => app.close();
});
