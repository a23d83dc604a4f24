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
import { describeError } from '../function/describe-error';
import { parseResult, toResult } from '../result';
import type { HostFolders } from '../host-folders';
import { report, toUnsureOutcome } from '../report';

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
