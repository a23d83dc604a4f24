import { graphql } from '../../api/graphql';
import { useChange } from '../../api/use-graphql';
import { Confirm } from '../../ui/dialog';
import type { Run } from '../use-run';

const Cancel = graphql(`
  mutation CancelRun($id: ID!) {
    cancelAgentRun(input: { agentRunId: $id }) {
      agentRun {
        id
      }
    }
  }
`);

export function CancelDialog({ run, onClose }: { run: Run; onClose: () => void }) {
  const cancel = useChange(Cancel);
  return (
    <Confirm
      title="Cancel this run?"
      description="It stops for good, with its sub-agents. Calls that were already sent are not undone."
      action="Cancel run"
      change={cancel}
      onConfirm={() => cancel.mutate({ id: run.id }, { onSuccess: onClose })}
      onClose={onClose}
    />
  );
}
