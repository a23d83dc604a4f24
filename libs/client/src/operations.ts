import type {
  Decision,
  Delay,
  ForkRequest,
  Json,
  MessageRequest,
  Page,
  PageRequest,
  Run,
  RunRequest,
  RunSummary,
  WaitingRun,
} from './run';

/** A GraphQL document, with the types of what it takes and gives. */
export interface Operation<Variables, Data> {
  document: string;
  /** Never set: it only carries the types. */
  types?: (variables: Variables) => Data;
}

export interface Viewer {
  role: string;
  user: { email: string };
  organization: { id: string; name: string };
}

export interface RunFilter {
  status?: RunSummary['status'][];
  agentName?: string;
  conversationId?: string;
  /** Values that the run's context has. */
  context?: Record<string, Json>;
  createdAfter?: Date;
  createdBefore?: Date;
  awaitingMe?: boolean;
}

export interface Connection<Item> {
  edges: { node: Item }[];
  pageInfo: { hasNextPage: boolean; endCursor: string | null };
}

export type Listing<Item> = Operation<
  PageRequest & { filter: RunFilter },
  { viewer: { organization: { agentRuns: Connection<Item> } } }
>;

export type Mutation<Input> = Operation<{ input: Input }, { payload: { agentRun: Run } }>;

/** An id of another type, such as a user's, gives an empty node. */
type Lookup<Fields> = Operation<{ id: string }, { node: Fields | Record<string, never> | null }>;

const SUMMARY_FIELDS = `
  id conversationId status agentName model message stepCount isWaiting startedBy { email }
  createdAt updatedAt finishedAt erasedAt`;

const WAITING_FIELDS = `${SUMMARY_FIELDS}
  pendingApprovals {
    toolCallId callId kind toolName subAgentName arguments result reason
    rules { name source when by quorum notRequester approvals }
    approvalsNeeded approvedBy { email } expiresAt sentAt isAfterRestore viewerCanDecide tooFewApprovers
  }`;

export const CALL_FIELDS =
  'id name arguments status result error { code message } isUnsure durationMs receiptRefs';

export const RUN_FIELDS = `${WAITING_FIELDS}
  agentVersion backend turnsLeftOut context text output
  parent { id } children { id agentName status suspension { reason missing } }
  usage { inputTokens outputTokens costUsd }
  errorCode errorMessage retryable suspension { reason missing }
  toolCalls { ${CALL_FIELDS} }
  holds {
    toolCallId kind toolName subAgentName arguments outcome
    decisions { by { email } approved reason arguments result }
  }`;

function listing<Item>(fields: string): Listing<Item> {
  return {
    document: `query ($first: Int, $after: CursorKey, $filter: AgentRunFilter) {
      viewer { organization { agentRuns(first: $first, after: $after, filter: $filter) {
        edges { node { ${fields} } }
        pageInfo { hasNextPage endCursor }
      } } }
    }`,
  };
}

function mutation<Input>(field: string, inputType: string): Mutation<Input> {
  return {
    document: `mutation ($input: ${inputType}!) {
      payload: ${field}(input: $input) { agentRun { ${RUN_FIELDS} } }
    }`,
  };
}

function lookup<Fields>(fields: string): Lookup<Fields> {
  return { document: `query ($id: ID!) { node(id: $id) { ... on AgentRun { ${fields} } } }` };
}

export const GET_DELAY = lookup<{ delay: Delay | null }>('delay { reason until }');

export const GET_VIEWER: Operation<object, { viewer: Viewer }> = {
  document: 'query { viewer { role user { email } organization { id name } } }',
};
export const GET_RUN = lookup<Run>(RUN_FIELDS);
export const LIST_RUNS = listing<RunSummary>(SUMMARY_FIELDS);
export const LIST_WAITING_RUNS = listing<WaitingRun>(WAITING_FIELDS);

export const START_RUN = mutation<RunRequest & { organizationId: string }>(
  'startAgentRun',
  'StartAgentRunInput',
);
export const SEND_MESSAGE = mutation<MessageRequest>('sendMessage', 'SendMessageInput');
export const FORK_RUN = mutation<ForkRequest>('forkAgentRun', 'ForkAgentRunInput');
export const DECIDE = mutation<{ agentRunId: string; decisions: Decision[]; partial: boolean }>(
  'submitAgentRunApproval',
  'SubmitAgentRunApprovalInput',
);
export const CANCEL_RUN = mutation<{ agentRunId: string }>('cancelAgentRun', 'AgentRunInput');
export const RETRY_RUN = mutation<{ agentRunId: string; budget?: object }>(
  'retryAgentRun',
  'RetryAgentRunInput',
);

export function toPage<Item>({ edges, pageInfo }: Connection<Item>): Page<Item> {
  return {
    items: edges.map(({ node }) => node),
    nextCursor: pageInfo.hasNextPage ? pageInfo.endCursor : null,
  };
}
