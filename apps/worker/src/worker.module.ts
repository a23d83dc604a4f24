import { AgentsModule } from '@holdpoint/agents';
import { Settings } from '@holdpoint/config';
import { QueueModule } from '@holdpoint/queue';
import { ExecutionModule } from '@holdpoint/execution';
import { SchedulesModule } from '@holdpoint/schedules';
import { McpConnections } from '@holdpoint/tools';
import { WebhookDeliveryModule } from '@holdpoint/webhooks';
import { Module, type DynamicModule } from '@nestjs/common';
import { Activations } from './activations';
import { AgentLoader } from './agents/agent-loader';
import { Resumer } from './agents/resumer';
import { SubAgents } from './agents/sub-agents';
import { RunProcessor } from './run-processor';
import { Shift } from './shift';
import { StatusServer } from './status-server';
import { WebhookRounds } from './webhook-rounds';

@Module({
  imports: [AgentsModule, QueueModule, ExecutionModule, SchedulesModule, WebhookDeliveryModule],
  providers: [
    Activations,
    AgentLoader,
    McpConnections,
    Resumer,
    RunProcessor,
    Shift,
    StatusServer,
    SubAgents,
    WebhookRounds,
  ],
})
export class WorkerModule {
  static with(settings: Settings): DynamicModule {
    const providers = [{ provide: Settings, useValue: settings }];
    return { module: WorkerModule, global: true, providers, exports: [Settings] };
  }
}
