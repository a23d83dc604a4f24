import type { Model, ProviderBackend } from '@holdpoint/core';
import type { Endpoint, Provider } from '../endpoint';
import { postForEvents, STREAM_LIMITS } from '../event-stream';
import { failedOutcome, ModelFault } from '../model-fault';
import { requestJson } from '../request-json';
import { AnswerBuilder } from './answer-builder';
import { chatRequest } from './request';

export const OPENAI: Provider = {
  url: 'https://api.openai.com/v1',
  urlVariable: 'OPENAI_BASE_URL',
  keyVariable: 'OPENAI_API_KEY',
};

export function openAiChatModel(
  backend: ProviderBackend,
  { baseUrl, apiKey, secrets }: Endpoint,
  limits = STREAM_LIMITS,
): Model {
  const url = new URL(baseUrl);
  url.pathname = url.pathname.replace(/(\/chat\/completions)?\/*$/, '/chat/completions');
  const headers = {
    'content-type': 'application/json',
    'accept-encoding': 'identity',
    'user-agent': 'holdpoint',
    ...(apiKey && { authorization: `Bearer ${apiKey}` }),
  };

  function explain(error: unknown): ModelFault {
    if (!(error instanceof ModelFault)) {
      return new ModelFault('invalid_response', 'The answer is not a chat completion');
    }
    const lacksKey = error.code === 'invalid_api_key' && !apiKey;
    return lacksKey ? new ModelFault('missing_api_key', error.message) : error;
  }

  return {
    retries: backend.retries,
    async answer(request, { signal, onDelta }) {
      try {
        const body = requestJson(chatRequest(backend, request));
        const builder = new AnswerBuilder(onDelta);
        await postForEvents({ url, headers, body, signal, limits }, (data) => builder.add(data));
        return { kind: 'answered', answer: builder.finish() };
      } catch (error) {
        return failedOutcome(explain(error), backend, secrets);
      }
    },
  };
}
