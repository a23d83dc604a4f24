import { AgentsModule } from '@holdpoint/agents';
import { RunsModule } from '@holdpoint/runs';
import { Module } from '@nestjs/common';
import { AgentsController } from './agents.controller';
import { RunnersController } from './runners.controller';
import { SessionInputController } from './session-input.controller';
import { SessionStreamController } from './session-stream.controller';
import { SessionViews } from './session-views';
import { SessionsController } from './sessions.controller';

@Module({
  imports: [AgentsModule, RunsModule],
  controllers: [
    AgentsController,
    RunnersController,
    SessionInputController,
    SessionsController,
    SessionStreamController,
  ],
  providers: [SessionViews],
})
export class V1Module {}
