import { type AttemptOutcome, isJsonObject, type JsonObject } from '@holdpoint/core';
import { describeError } from '../function/describe-error';
import type { HostFolders } from '../host-folders';
import { mayFollowWork } from '../http/outcome';
import { failed, unknown, unsent, unsure } from '../report';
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
export function outcomeOfFailure(
  error: unknown,
  { isSent, status }: Delivery,
  folders?: HostFolders,
): AttemptOutcome {
  if (!isSent) return unsent(codeOf(error) ?? describeFailure(error));
  if (status !== undefined && status >= 300) {
    const summary = `The server answered HTTP ${status}`;
    if (mayFollowWork(status)) return unknown(`http_${status}`, `${summary}.`);
    const detail = status >= 400 && status < 500 ? describeFailure(error) : '';
    const isReadable = detail && !detail.startsWith('<');
    return failed(`http_${status}`, isReadable ? `${summary}: ${detail}` : `${summary}.`);
  }
  const { name, code, message } = fieldsOf(error);
  if (name === 'McpError' && typeof message === 'string' && !NO_ANSWER.test(message)) {
    const outcome = TURNED_AWAY.has(code) ? failed : unsure;
    return outcome('tool_error', describeFailure(error, folders));
  }
  return unknown('connection_lost', 'The call was sent, but no whole answer came back.');
}

/** The protocol says 404 for a session that the server does not know. Many servers say 400. */
export function isSessionGone(error: unknown, { status, hasSession }: Delivery): boolean {
  if (!hasSession) return false;
  return status === 404 || (status === 400 && UNKNOWN_SESSION.test(describeFailure(error)));
}

/** A system error's code. `fetch` keeps it in the cause. */
export function codeOf(error: unknown): string | undefined {
  const { code, cause } = fieldsOf(error);
  return typeof code === 'string' ? code : cause ? codeOf(cause) : undefined;
}

export function describeFailure(error: unknown, folders?: HostFolders): string {
  const { message, cause } = fieldsOf(error);
  return describeError(message === 'fetch failed' ? cause : error, folders).replace(SDK_PREFIX, '');
}

function fieldsOf(error: unknown): JsonObject {
  return isJsonObject(error) ? error : {};
}
