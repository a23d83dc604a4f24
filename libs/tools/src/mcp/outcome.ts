import {
  type AttemptOutcome,
  type AttemptReport,
  formatBytes,
  type Image,
  isJsonObject,
  isNestedDeeperThan,
  type Json,
  type JsonObject,
  LIMITS,
} from '@holdpoint/core';
import { describeError, parseResult, toResult } from '../result';
import {
  report,
  toUnsureOutcome,
  toFailedOutcome,
  toUnknownOutcome,
  toUnsentOutcome,
} from '../report';
import type { HostFolders } from '../host-folders';
import { canFollowSideEffect } from '../http/exchange';
import type { Delivery } from './watched-fetch';

/** Images are recognized by their first bytes, since a provider refuses the whole conversation over a mislabelled one. */
const IMAGE_TYPES = Object.entries({
  'image/png': /^89504e47/,
  'image/jpeg': /^ffd8ff/,
  'image/gif': /^47494638/,
  'image/webp': /^52494646.{8}57454250/,
});

/** Never throws, whatever the server sent, because the call has already happened. */
export function reportOfResult(
  answer: Record<string, unknown>,
  folders?: HostFolders,
): AttemptReport {
  const { content, structuredContent, isError, _meta: meta } = answer as JsonObject;
  const blocks = Array.isArray(content) ? content.filter(isJsonObject) : [];
  const { text, images } = readBlocks(blocks);
  // Structured content repeats the blocks, so with binary ones it would repeat their bytes.
  const isStructured =
    isJsonObject(structuredContent) &&
    !isNestedDeeperThan(structuredContent, LIMITS.nesting) &&
    !blocks.some(isBinary);

  const outcome: AttemptOutcome = isError
    ? toUnsureOutcome(
        'tool_error',
        describeError(text || (isStructured && JSON.stringify(structuredContent)), folders),
      )
    : {
        kind: 'succeeded',
        result: isStructured ? toResult(structuredContent) : parseTextResult(text),
      };
  const labels = isJsonObject(meta) ? meta : {};
  const receipts = [labels['holdpoint/receipts']].flat().map(toText);
  return {
    ...report(outcome, receipts, toText(labels['holdpoint/workspace'])),
    ...(images.length > 0 && !isError && { images }),
  };
}

function parseTextResult(text: string): Json {
  const whole = toResult(text);
  return whole === text && /^\s*[[{]/.test(text) ? parseResult(text) : whole;
}

/** Images get the room that the text leaves. */
function readBlocks(blocks: JsonObject[]): { text: string; images: Image[] } {
  const texts = blocks.map(describeBlock);
  let room = LIMITS.toolResultBytes - Buffer.byteLength(texts.join('\n'));
  const images: Image[] = [];
  for (const [at, block] of blocks.entries()) {
    const image = block.type === 'image' ? toImage(block) : undefined;
    if (!image) continue;
    if (image.base64.length > room) {
      texts[at] = `[An image was left out: a result holds ${formatBytes(LIMITS.toolResultBytes)}.]`;
    } else {
      room -= image.base64.length;
      texts[at] = `[Image ${images.push(image)}]`;
    }
  }
  return { text: texts.join('\n'), images };
}

function describeBlock(block: JsonObject): string {
  const resource = isJsonObject(block.resource) ? block.resource : {};
  if (block.type === 'text') return toText(block.text);
  if (block.type === 'resource_link') return `[${toText(block.name)}](${toText(block.uri)})`;
  if (typeof resource.text === 'string') return resource.text;
  const kind = toText(block.mimeType ?? resource.mimeType ?? block.type);
  return `[Content of type ${kind} was left out: it cannot be shown to a model.]`;
}

function toImage({ data }: JsonObject): Image | undefined {
  const bytes = Buffer.from(toText(data), 'base64');
  const [mediaType] =
    IMAGE_TYPES.find(([, start]) => start.test(bytes.toString('hex', 0, 12))) ?? [];
  return mediaType ? { mediaType, base64: bytes.toString('base64') } : undefined;
}

function isBinary({ data, resource }: JsonObject): boolean {
  return data !== undefined || (isJsonObject(resource) && resource.blob !== undefined);
}

function toText(value: Json | undefined): string {
  return typeof value === 'string' || typeof value === 'number' ? String(value) : '';
}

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
