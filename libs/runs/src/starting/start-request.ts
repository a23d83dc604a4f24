import {
  toCanonicalJson,
  isStorable,
  type JsonObject,
  LIMITS,
  parseContext,
  Refusal,
  refuseLargerThan,
} from '@holdpoint/core';
import type { Actor } from '@holdpoint/tenancy';
import { createHash } from 'node:crypto';

export interface StartInput {
  agentName: string;
  message: string;
  fileIds?: string[] | null;
  conversationId?: string | null;
  context?: unknown;
  backend?: string | null;
  idempotencyKey?: string | null;
}

export interface StartRequest {
  agentName: string;
  message: string;
  fileIds?: string[];
  conversationId?: string;
  context?: JsonObject;
  backend?: string;
  idempotency?: { key: string; digest: Buffer };
}

/** The limits hold here, so that they hold on every route. */
export function parseStartRequest(input: StartInput): StartRequest {
  checkMessage(input.message);
  const request = {
    agentName: input.agentName,
    message: input.message,
    fileIds: parseFileIds(input.fileIds),
    conversationId: input.conversationId ?? undefined,
    context: parseContext(input.context),
    backend: input.backend ?? undefined,
  };
  return { ...request, idempotency: toIdempotency(input.idempotencyKey, request) };
}

export function checkMessage(message: string): void {
  if (message.trim() === '') throw new Refusal('INVALID', 'message must not be empty.');
  refuseLargerThan(LIMITS.messageBytes, 'message', message);
}

export function parseFileIds(fileIds: string[] | null | undefined): string[] | undefined {
  if (!fileIds?.length) return undefined;
  if (fileIds.length > LIMITS.attachedFiles) {
    throw new Refusal('INVALID', `A message can have at most ${LIMITS.attachedFiles} files.`);
  }
  return [...new Set(fileIds)];
}

export function toIdempotency(
  key: string | null | undefined,
  request: object,
): StartRequest['idempotency'] {
  if (key === null || key === undefined) return undefined;
  checkLabel('idempotencyKey', key);
  return { key, digest: createHash('sha256').update(toCanonicalJson(request)).digest() };
}

/** A key that the token pins replaces the request's whole value for it. */
export function applyPinnedContext(
  { limits }: Actor,
  context?: JsonObject,
): JsonObject | undefined {
  return limits?.context ? parseContext({ ...context, ...limits.context }) : context;
}

const LABEL_CHARACTERS = 255;

export function checkLabel(name: string, text: string): void {
  if (text === '' || text.length > LABEL_CHARACTERS || !isStorable(text)) {
    throw new Refusal('INVALID', `${name} must be text of 1 to ${LABEL_CHARACTERS} characters.`);
  }
}
