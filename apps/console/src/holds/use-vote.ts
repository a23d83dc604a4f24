import { hasCode } from '../api/api-error';
import { graphql, type VariablesOf } from '../api/graphql';
import { useChange } from '../api/use-graphql';

const Decide = graphql(`
  mutation Decide($runId: ID!, $decision: AgentRunApprovalDecisionInput!) {
    submitAgentRunApproval(input: { agentRunId: $runId, decisions: [$decision], partial: true }) {
      __typename
    }
  }
`);

export type Vote = Omit<VariablesOf<typeof Decide>['decision'], 'toolCallId'>;

export type Voting = ReturnType<typeof useVote>;

export function useVote(runId: string, holdId: string, onCounted: () => void) {
  const { mutate, reset, isPending, isSuccess, error } = useChange(Decide);
  const isBusy = isPending || isSuccess;
  return {
    isBusy,
    refusal: error && new Error(describeVoteError(error, holdId)),
    cast(vote: Vote) {
      if (!isBusy)
        mutate({ runId, decision: { ...vote, toolCallId: holdId } }, { onSuccess: onCounted });
    },
    forgetRefusal() {
      if (error) reset();
    },
  };
}

/** The API names a hold by its id, which means nothing to the person who looks at its card. */
function describeVoteError(error: Error, holdId: string): string {
  const { message } = error;
  if (hasCode(error, 'UNREACHABLE')) return `${message} Your decision may not have been recorded.`;
  if (message.startsWith(`${holdId}: `))
    return `This was refused: ${message.slice(holdId.length + 2)}`;
  return message.startsWith(holdId)
    ? `This${message.slice(holdId.length)}`
    : message.replace(holdId, 'this');
}
