import {
  canonicalJson,
  isJsonObject,
  isNestedDeeperThan,
  isStorable,
  LIMITS,
  Refusal,
  refuseLargerThan,
  type JsonObject,
} from '@holdpoint/core';
import { createHash } from 'node:crypto';

const KEY_CHARACTERS = 255;

export interface StartInput {
  agentName: string;
  message: string;
  conversationId?: string | null;
  context?: unknown;
  backend?: string | null;
  idempotencyKey?: string | null;
}

export interface StartRequest {
  agentName: string;
  message: string;
  conversationId?: string;
  context?: JsonObject;
  backend?: string;
  idempotency?: { key: string; digest: Buffer };
}

/** The limits hold here, so that they hold on every route. */
export function parseStartRequest(input: StartInput): StartRequest {
  if (input.message.trim() === '') throw new Refusal('INVALID', 'message must not be empty.');
  refuseLargerThan(LIMITS.messageBytes, 'message', input.message);
  const request = {
    agentName: input.agentName,
    message: input.message,
    conversationId: input.conversationId ?? undefined,
    context: parseContext(input.context),
    backend: input.backend ?? undefined,
  };

  const key = input.idempotencyKey ?? undefined;
  if (key === undefined) return request;
  if (key === '' || key.length > KEY_CHARACTERS || !isStorable(key)) {
    throw new Refusal(
      'INVALID',
      `idempotencyKey must be text of 1 to ${KEY_CHARACTERS} characters.`,
    );
  }
  const digest = createHash('sha256').update(canonicalJson(request)).digest();
  return { ...request, idempotency: { key, digest } };
}

function parseContext(context: unknown): JsonObject | undefined {
  if (context === undefined || context === null) return undefined;
  if (!isJsonObject(context)) throw new Refusal('INVALID', 'context must be a JSON object.');
  if (isNestedDeeperThan(context, LIMITS.nesting)) {
    throw new Refusal('INVALID', `context is nested deeper than ${LIMITS.nesting} levels.`);
  }
  if (!isStorable(context)) {
    throw new Refusal('INVALID', 'context must not hold a NUL character or a lone surrogate.');
  }
  refuseLargerThan(LIMITS.contextBytes, 'context', JSON.stringify(context));
  return context;
}
