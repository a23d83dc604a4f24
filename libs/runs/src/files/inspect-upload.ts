import { type Attachment, formatBytes, LIMITS, Refusal } from '@holdpoint/core';
import { computeSha256 } from '@holdpoint/run-store';
import { isUtf8 } from 'node:buffer';

const NAME_CHARACTERS = 200;

/** How each kind of file begins, in hexadecimal. */
const SIGNATURES = {
  'image/png': /^89504e470d0a1a0a/,
  'image/jpeg': /^ffd8ff/,
  'image/gif': /^474946383[79]61/,
  'image/webp': /^52494646.{8}57454250/,
  'application/pdf': /^255044462d/,
};

export interface Upload {
  name?: string;
  bytes: Buffer;
}

/** The type is judged by the content alone, since the sender can claim anything. */
export function inspectUpload({ name = '', bytes }: Upload): Omit<Attachment, 'id'> {
  if (bytes.length === 0) throw new Refusal('INVALID', 'The file is empty.');
  if (bytes.length > LIMITS.fileBytes) throw createFileTooLargeRefusal();
  const mediaType = detectMediaType(bytes);
  return { name: sanitizeName(name), mediaType, size: bytes.length, sha256: computeSha256(bytes) };
}

export function createFileTooLargeRefusal(): Refusal {
  const limit = formatBytes(LIMITS.fileBytes);
  return new Refusal('INVALID', `The file is larger than the limit of ${limit}.`);
}

function detectMediaType(bytes: Buffer): string {
  const head = bytes.toString('hex', 0, 12);
  const known = Object.entries(SIGNATURES).find(([, signature]) => signature.test(head));
  if (known) return known[0];
  if (isUtf8(bytes) && !bytes.includes(0)) return 'text/plain';
  throw new Refusal('INVALID', 'The file is not a PNG, JPEG, GIF, WebP, PDF or UTF-8 text.');
}

/** No folder, and no character that hides or reorders others. A long name keeps its extension. */
function sanitizeName(name: string): string {
  const plain = (name.split(/[/\\]/).at(-1) ?? '').replace(/[\p{C}\p{Zl}\p{Zp}]/gu, '');
  const short = plain.slice(-NAME_CHARACTERS).toWellFormed();
  return short.replace(/^[\s.]+/, '').trimEnd() || 'file';
}
