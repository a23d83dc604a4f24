import { CALL_FIELDS, RUN_FIELDS, type Connection, type Operation } from './operations';
import type { PageRequest, Run, ToolCall } from './run';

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

const SUMMARY_FIELDS = 'id agentName title createdAt updatedAt';

export const LIST_CONVERSATIONS: Operation<
  PageRequest & { filter: ConversationFilter },
  { viewer: { organization: { conversations: Connection<ConversationSummary> } } }
> = {
  document: `query ($first: Int, $after: CursorKey, $filter: ConversationFilter) {
    viewer { organization { conversations(first: $first, after: $after, filter: $filter) {
      edges { node { ${SUMMARY_FIELDS} } }
      pageInfo { hasNextPage endCursor }
    } } }
  }`,
};

export const GET_CONVERSATION: Operation<
  { id: string },
  { node: (ConversationSummary & { runs: Pick<Connection<Run>, 'edges'> }) | null }
> = {
  document: `query ($id: ID!) { node(id: $id) { ... on Conversation {
    ${SUMMARY_FIELDS} runs(last: 1) { edges { node { ${RUN_FIELDS} } } }
  } } }`,
};

export const LIST_MESSAGES: Operation<
  { id: string; after?: string },
  { node: { messages: Connection<Message> } | null }
> = {
  document: `query ($id: ID!, $after: CursorKey) { node(id: $id) { ... on Conversation {
    messages(first: 100, after: $after) {
      edges { node { runId role text reasoning toolCalls { ${CALL_FIELDS} } } }
      pageInfo { hasNextPage endCursor }
    }
  } } }`,
};
