import type { Operation } from './operations';

export interface Pause {
  /** Null for all agents. */
  agentName: string | null;
  reason: string | null;
  /** An operator's pause of every organization. */
  isEverywhere: boolean;
  pausedBy: { email: string };
  pausedAt: string;
}

export interface ResumeRequest {
  /** Without it, all agents. */
  agentName?: string;
  /** For operators: in every organization. */
  everywhere?: boolean;
}

export interface PauseRequest extends ResumeRequest {
  reason?: string;
}

export interface PauseResult {
  /** False if that pause was already there, or there was none to lift. */
  changed: boolean;
  /** What is paused in the member's organization now. */
  pauses: Pause[];
}

const PAUSES = 'pauses { agentName reason isEverywhere pausedBy { email } pausedAt }';

export const LIST_PAUSES: Operation<object, { viewer: { organization: { pauses: Pause[] } } }> = {
  document: `query { viewer { organization { ${PAUSES} } } }`,
};

export function toPauseMutation(
  verb: 'Pause' | 'Resume',
  everywhere: boolean,
): Operation<{ input: object }, { payload: PauseResult }> {
  const object = everywhere ? 'AgentsEverywhere' : 'Agents';
  return {
    document: `mutation ($input: ${verb}${object}Input!) {
      payload: ${verb.toLowerCase()}${object}(input: $input) { changed ${PAUSES} }
    }`,
  };
}
