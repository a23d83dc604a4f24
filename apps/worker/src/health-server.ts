import { Settings } from '@holdpoint/config';
import { Injectable, type OnApplicationShutdown, type OnModuleInit } from '@nestjs/common';
import { once } from 'node:events';
import { createServer } from 'node:http';

/** Answers `/health` on `HOLDPOINT_WORKER_PORT`, where that is set. */
@Injectable()
export class HealthServer implements OnModuleInit, OnApplicationShutdown {
  private readonly server = createServer((request, response) => {
    const isHealth = request.url?.split('?')[0] === '/health';
    response.writeHead(isHealth ? 200 : 404, { 'content-type': 'application/json' });
    const notFound = { error: { code: 'NOT_FOUND', message: 'A worker serves only /health.' } };
    response.end(JSON.stringify(isHealth ? { status: 'ok' } : notFound));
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
