import { hash } from 'node:crypto';
import {
  findExceededLimit,
  formatBytes,
  isNestedDeeperThan,
  LIMITS,
  type Model,
  type ProviderBackend,
} from '@holdpoint/core';
import type { Network } from '@holdpoint/tools';
import type { Endpoint } from './endpoint';
import { postForEvents, type StreamLimits } from './event-stream';
import { toFailedOutcome, ModelFault } from './model-fault';
import type { Protocol } from './protocol';
import { getOrEstimateUsage } from './token-count';

/** Every step is sent again with the next, so this also bounds what a run can grow to. */
const REQUEST_BYTES = 64 * 1024 * 1024;

const HEADERS = {
  'content-type': 'application/json',
  'accept-encoding': 'identity',
  'user-agent': 'holdpoint',
};

export function createStreamedModel(
  backend: ProviderBackend,
  protocol: Protocol,
  { baseUrl, apiKey, secrets }: Endpoint,
  { network, limits }: { network: Network; limits: StreamLimits },
): Model {
  const url = protocol.url(baseUrl, backend.model);
  const headers = { ...HEADERS, ...protocol.headers(apiKey) };
  const target = { dispatcher: network.dispatcher(), url, headers, limits };

  function explain(error: unknown): ModelFault {
    if (!(error instanceof ModelFault)) {
      return new ModelFault('invalid_response', `The answer is not in the ${backend.api} format`);
    }
    const hasNoKey = error.code === 'invalid_api_key' && !apiKey;
    return hasNoKey ? new ModelFault('missing_api_key', error.message) : error;
  }

  return {
    retries: backend.retries,
    account: hash('sha256', JSON.stringify([baseUrl, backend.model, apiKey])),
    async answer(request, { signal, onDelta }) {
      try {
        const body = serializeRequest(protocol.body(backend, request, url));
        if (body.length > REQUEST_BYTES) {
          throw new ModelFault(
            'context_too_long',
            `The request passed ${formatBytes(REQUEST_BYTES)}`,
          );
        }
        const reader = protocol.reader(onDelta, backend);
        await postForEvents(
          { ...target, body, signal },
          // Gateways end any API's stream as chat completions do.
          (data) => data.startsWith('[DONE]') || reader.add(enforceJsonLimits(data)),
        );
        const answer = reader.finish();
        if (isNestedDeeperThan(answer.native, LIMITS.nesting)) {
          throw new ModelFault('invalid_response', 'The answer is nested too deeply');
        }
        return {
          kind: 'answered',
          answer: { ...answer, usage: getOrEstimateUsage(request, answer) },
        };
      } catch (error) {
        return toFailedOutcome(explain(error), backend, secrets);
      }
    },
  };
}

/** Only a long event can have too many values, and nearly all are short. */
function enforceJsonLimits(data: string): string {
  const excess = data.length > LIMITS.jsonValues && findExceededLimit(data);
  if (excess) throw new ModelFault('invalid_response', `An event ${excess}`);
  return data;
}

/**
 * JSON that providers accept. `JSON.stringify` escapes a lone surrogate, which they refuse, so it
 * becomes U+FFFD. Escaped backslashes are matched too, so that the text `\ud800` stays as it is.
 */
function serializeRequest(body: object): string {
  const json = JSON.stringify(body);
  if (!json.includes('\\ud')) return json;
  return json.replace(/\\\\|\\ud[89a-f][\da-f]{2}/g, (found) =>
    found === '\\\\' ? found : '\ufffd',
  );
}
