import { CirclePause } from 'lucide-react';
import { useState } from 'react';
import { useAgents } from '../agents/use-agents';
import { graphql } from '../api/graphql';
import { useChange } from '../api/use-graphql';
import { isAdmin, useViewer } from '../shell/viewer';
import { Button } from '../ui/button';
import { FormDialog } from '../ui/dialog';
import { Checkbox, Field, Input, Select, readFormText } from '../ui/form';

const PauseAgents = graphql(`
  mutation PauseAgents($input: PauseAgentsInput!) {
    pauseAgents(input: $input) {
      changed
    }
  }
`);

const PauseEverywhere = graphql(`
  mutation PauseAgentsEverywhere($input: PauseAgentsEverywhereInput!) {
    pauseAgentsEverywhere(input: $input) {
      changed
    }
  }
`);

export function PauseButton() {
  const viewer = useViewer();
  const [isOpen, setIsOpen] = useState(false);
  if (!isAdmin(viewer) && !viewer.isOperator) return null;
  return (
    <>
      <Button onClick={() => setIsOpen(true)}>
        <CirclePause />
        Pause agents
      </Button>
      {isOpen && <PauseDialog onClose={() => setIsOpen(false)} />}
    </>
  );
}

function PauseDialog({ onClose }: { onClose: () => void }) {
  const viewer = useViewer();
  const agents = useAgents().data?.viewer.organization.agents ?? [];
  const [isEverywhere, setIsEverywhere] = useState(!isAdmin(viewer));
  const here = useChange(PauseAgents);
  const everywhere = useChange(PauseEverywhere);
  const pause = (data: FormData) => {
    const input = {
      agentName: readFormText(data, 'agent') || null,
      reason: readFormText(data, 'reason'),
    };
    const organizationId = viewer.organization.id;
    if (isEverywhere) everywhere.mutate({ input }, { onSuccess: onClose });
    else here.mutate({ input: { ...input, organizationId } }, { onSuccess: onClose });
  };
  return (
    <FormDialog
      title="Pause agents"
      description="No new call or model step starts, in their sub-agents either. Calls that are under way finish. Runs wait, and lose nothing."
      action="Pause"
      change={isEverywhere ? everywhere : here}
      onClose={onClose}
      onSubmit={pause}
    >
      <Field label="Agent">
        <Select name="agent">
          <option value="">All agents</option>
          {agents.map(({ name }) => (
            <option key={name}>{name}</option>
          ))}
        </Select>
      </Field>
      <Field label="Reason" hint="Optional. Every member sees it.">
        <Input name="reason" maxLength={1000} autoComplete="off" />
      </Field>
      {viewer.isOperator && (
        <Checkbox
          checked={isEverywhere}
          disabled={!isAdmin(viewer)}
          onChange={({ target }) => setIsEverywhere(target.checked)}
        >
          In every organization
        </Checkbox>
      )}
    </FormDialog>
  );
}
