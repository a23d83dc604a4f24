import type { JsonObject } from '../json';
import type { ToolCallView } from '../state/views';

export type RunEventType =
  | 'user_message'
  | 'reasoning_delta'
  | 'text_delta'
  | 'step_restarted'
  | 'tool_call_started'
  | 'tool_call_completed'
  | 'tool_call_failed'
  | 'approval_requested'
  | 'approval_decided'
  | 'run_suspended'
  | 'run_resumed'
  | 'history_compacted'
  | 'response_completed'
  | 'response_failed'
  | 'response_cancelled';

/** What clients see of a checkpoint. */
export interface RunEvent {
  /** From 1 in each run, with no gaps. */
  sequence: number;
  type: RunEventType;
  payload: JsonObject;
  /** The call as it stood at this event. */
  toolCall?: ToolCallView;
  createdAt: Date;
}
