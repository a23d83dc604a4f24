import { Settings } from '@holdpoint/config';
import { METRICS_CONTENT_TYPE, processRegistry } from '@holdpoint/telemetry';
import { Injectable, type OnApplicationShutdown, type OnModuleInit } from '@nestjs/common';
import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';

const NOT_FOUND = { code: 'NOT_FOUND', message: 'A worker serves only /health and /metrics.' };

/** Answers `/health` and `/metrics` on `HOLDPOINT_WORKER_PORT`, where that is set. */
@Injectable()
export class StatusServer implements OnModuleInit, OnApplicationShutdown {
  private readonly server = createServer((request, response) => {
    const path = request.url?.split('?')[0];
    if (path === '/metrics') sendMetrics(response).catch(() => response.destroy());
    else if (path === '/health') sendJson(response, 200, { status: 'ok' });
    else sendJson(response, 404, { error: NOT_FOUND });
  });

  constructor(private readonly settings: Settings) {}

  async onModuleInit(): Promise<void> {
    const { workerPort, host } = this.settings;
    if (workerPort !== undefined) await once(this.server.listen(workerPort, host), 'listening');
  }

  onApplicationShutdown(): void {
    this.server.close().closeAllConnections();
  }
}

async function sendMetrics(response: ServerResponse): Promise<void> {
  const text = await processRegistry().metrics();
  response.writeHead(200, { 'content-type': METRICS_CONTENT_TYPE }).end(text);
}

function sendJson(response: ServerResponse, status: number, body: object): void {
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
}
