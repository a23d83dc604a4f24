import type { Rule } from '../agent/definition';
import type { Model } from '../agent/model';
import type { RunIdentity, Tool } from '../agent/tool';
import type { RunState } from '../state/run-state';

/** An agent's definition, made ready to run. */
export interface Agent {
  prompt: string;
  model: Model;
  tools: Tool[];
  rules: Rule[];
  maxSteps: number;
}

/** What stays the same throughout an activation. */
export interface Turn {
  run: RunIdentity;
  agent: Agent;
  /** The conversation's earlier turns, oldest first. */
  earlier: RunState[];
}
