import {
  type BackendDefinition,
  type Model,
  type ModelOutcome,
  presentable,
} from '@holdpoint/core';
import { demoModel } from './demo/demo-model';
import { resolveEndpoint, type Variable } from './endpoint';
import { failedOutcome, ModelFault } from './model-fault';
import { OPENAI, openAiChatModel } from './openai-chat/model';

const NO_BACKEND = presentable({
  code: 'provider_not_configured',
  message:
    'This agent has no model. Add an "executor" with a "model" to its file, and give the worker ' +
    "the provider's key, such as OPENAI_API_KEY.",
});

/**
 * The backend's model, and the credentials that it sends. A backend that cannot work gives a model
 * that says why, so that the cause ends up on the run.
 */
export function createModel(
  backend: BackendDefinition | undefined,
  variable: Variable,
): { model: Model; secrets: string[] } {
  if (!backend) return unusable({ kind: 'failed', failure: NO_BACKEND });
  if (backend.api === 'demo') return { model: demoModel(backend.script), secrets: [] };
  try {
    const endpoint = resolveEndpoint(backend, OPENAI, variable);
    return { model: openAiChatModel(backend, endpoint), secrets: endpoint.secrets };
  } catch (error) {
    if (error instanceof ModelFault) return unusable(failedOutcome(error, backend, []));
    throw error;
  }
}

function unusable(outcome: ModelOutcome): { model: Model; secrets: string[] } {
  return { model: { retries: 0, answer: () => Promise.resolve(outcome) }, secrets: [] };
}
