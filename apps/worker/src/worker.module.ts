import { AgentsModule } from '@holdpoint/agents';
import { Settings } from '@holdpoint/config';
import { QueueModule } from '@holdpoint/queue';
import { RunWorkModule } from '@holdpoint/runs';
import { Module, type DynamicModule } from '@nestjs/common';
import { Activations } from './activations';
import { AgentLoader } from './agent-loader';
import { HealthServer } from './health-server';
import { Resumer } from './resumer';
import { RunProcessor } from './run-processor';
import { Shift } from './shift';

@Module({
  imports: [AgentsModule, QueueModule, RunWorkModule],
  providers: [Activations, AgentLoader, HealthServer, Resumer, RunProcessor, Shift],
})
export class WorkerModule {
  static with(settings: Settings): DynamicModule {
    const providers = [{ provide: Settings, useValue: settings }];
    return { module: WorkerModule, global: true, providers, exports: [Settings] };
  }
}
