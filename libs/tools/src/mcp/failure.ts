import { type AttemptOutcome, isJsonObject, type JsonObject } from '@holdpoint/core';
import { describeError } from '../function/describe-error';
import type { HostFolders } from '../host-folders';
import { canFollowSideEffect } from '../http/outcome';
import { toFailedOutcome, toUnknownOutcome, toUnsentOutcome, toUnsureOutcome } from '../report';
import type { Delivery } from './watched-fetch';

/** How the SDK words an answer that never came, on this side or in a proxy on the way. */
const NO_ANSWER = /^MCP error -32001:|^MCP error -32000: .*Connection closed$/;
/** How the SDKs and their examples begin a refusal. A tool's own talk of sessions is not one. */
const UNKNOWN_SESSION =
  /(^|"|Bad Request: )(no valid session id|invalid (or missing )?session id|session not found|server not initialized)/i;
/** JSON-RPC's codes for an unknown method and for bad parameters. */
const TURNED_AWAY = new Set<unknown>([-32601, -32602]);
const SDK_PREFIX = /^(MCP error -?\d+: |Streamable HTTP error: (Error POSTing to endpoint: )?)+/;

/** What a call that brought no result may have done. */
export function toFailureOutcome(
  error: unknown,
  { isSent, status }: Delivery,
  folders?: HostFolders,
): AttemptOutcome {
  if (!isSent) return toUnsentOutcome(findErrorCode(error) ?? describeFailure(error));
  if (status !== undefined && status >= 300) {
    const summary = `The server answered HTTP ${status}`;
    if (canFollowSideEffect(status)) return toUnknownOutcome(`http_${status}`, `${summary}.`);
    const detail = status >= 400 && status < 500 ? describeFailure(error) : '';
    const isReadable = detail && !detail.startsWith('<');
    return toFailedOutcome(`http_${status}`, isReadable ? `${summary}: ${detail}` : `${summary}.`);
  }
  const { name, code, message } = toFields(error);
  if (name === 'McpError' && typeof message === 'string' && !NO_ANSWER.test(message)) {
    const outcome = TURNED_AWAY.has(code) ? toFailedOutcome : toUnsureOutcome;
    return outcome('tool_error', describeFailure(error, folders));
  }
  return toUnknownOutcome('connection_lost', 'The call was sent, but no whole answer came back.');
}

/** The protocol says 404 for a session that the server does not know. Many servers say 400. */
export function isSessionGone(error: unknown, { status, hasSession }: Delivery): boolean {
  if (!hasSession) return false;
  return status === 404 || (status === 400 && UNKNOWN_SESSION.test(describeFailure(error)));
}

/** A system error's code. `fetch` keeps it in the cause. */
export function findErrorCode(error: unknown): string | undefined {
  const { code, cause } = toFields(error);
  return typeof code === 'string' ? code : cause ? findErrorCode(cause) : undefined;
}

export function describeFailure(error: unknown, folders?: HostFolders): string {
  const { message, cause } = toFields(error);
  return describeError(message === 'fetch failed' ? cause : error, folders).replace(SDK_PREFIX, '');
}

function toFields(error: unknown): JsonObject {
  return isJsonObject(error) ? error : {};
}
