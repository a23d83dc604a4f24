import { AgentsModule } from '@holdpoint/agents';
import { RunsModule } from '@holdpoint/runs';
import { Module } from '@nestjs/common';
import { ChatAnswers } from './chat-answers';
import { ChatTurns } from './chat-turns';
import { ChatController } from './chat.controller';
import { UserMessages } from './user-messages';

@Module({
  imports: [AgentsModule, RunsModule],
  controllers: [ChatController],
  providers: [ChatAnswers, ChatTurns, UserMessages],
})
export class ChatModule {}
