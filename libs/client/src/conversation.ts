import type { ToolCall } from '@holdpoint/contract';
import type { Run } from './run';

export interface ConversationSummary {
  id: string;
  agentName: string;
  title: string | null;
  createdAt: string;
  updatedAt: string;
}

export interface Conversation extends ConversationSummary {
  /** Oldest first. */
  messages: Message[];
  latestRun: Run | null;
}

/** What the member sent, or one step of an answer. */
export interface Message {
  runId: string;
  role: 'USER' | 'ASSISTANT';
  text: string;
  reasoning: string | null;
  toolCalls: ToolCall[];
}

export interface ConversationFilter {
  agentName?: string;
  /** Only the member's own. */
  mine?: boolean;
}
