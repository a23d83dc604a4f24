import {
  type BackendDefinition,
  type Model,
  type ModelApi,
  type ModelOutcome,
  sanitizeFailure,
  type ProviderBackend,
} from '@holdpoint/core';
import type { Network } from '@holdpoint/tools';
import { anthropic } from './anthropic/protocol';
import { createDemoModel } from './demo/demo-model';
import { type Credentials, resolveEndpoint } from './endpoint';
import { STREAM_LIMITS, type StreamLimits } from './event-stream';
import { google } from './google/protocol';
import { toFailedOutcome, ModelFault } from './model-fault';
import { openAiChat } from './openai-chat/protocol';
import { openAiResponses } from './openai-responses/protocol';
import type { Protocol } from './protocol';
import { createStreamedModel } from './streamed-model';

const PROTOCOLS: Record<ModelApi, Protocol> = {
  'openai-chat': openAiChat,
  'openai-responses': openAiResponses,
  anthropic,
  google,
};

interface ModelDependencies extends Credentials {
  network: Network;
  limits?: StreamLimits;
}

const NO_BACKEND = sanitizeFailure({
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
  { network, limits = STREAM_LIMITS, ...credentials }: ModelDependencies,
): { model: Model; secrets: string[] } {
  if (!backend) return createFailingModel({ kind: 'failed', failure: NO_BACKEND });
  if (backend.api === 'demo') return { model: createDemoModel(backend.script), secrets: [] };
  try {
    const endpoint = resolveEndpoint(backend, credentials);
    const model = createStreamedModel(backend, PROTOCOLS[backend.api], endpoint, {
      network,
      limits,
    });
    return { model, secrets: endpoint.secrets };
  } catch (error) {
    if (error instanceof ModelFault) return createFailingModel(toFailedOutcome(error, backend, []));
    throw error;
  }
}

/** Why the backend cannot work with these credentials, as far as it shows without a request. */
export function findBackendFault(
  backend: ProviderBackend,
  { variable }: Credentials,
): string | undefined {
  try {
    resolveEndpoint(backend, { variable });
    return undefined;
  } catch (error) {
    if (error instanceof ModelFault) return error.message;
    throw error;
  }
}

function createFailingModel(outcome: ModelOutcome): { model: Model; secrets: string[] } {
  return { model: { retries: 0, answer: () => Promise.resolve(outcome) }, secrets: [] };
}
