import { LIMITS, Refusal } from '@holdpoint/core';
import type { Upload } from '@holdpoint/runs';
import type { FastifyRequest } from 'fastify';
import { once } from 'node:events';
import { buffer } from 'node:stream/consumers';

/** Room for the form's boundaries and headers. */
const ENVELOPE_BYTES = 64 * 1024;
const ONE_FILE = { limits: { fileSize: LIMITS.fileBytes, files: 1, fields: 0 } };

/** Answers as soon as a file is known to be too large, without waiting for the rest of it. */
export async function readUpload(request: FastifyRequest): Promise<Upload | 'too large'> {
  const declared = Number(request.headers['content-length']);
  if (declared > LIMITS.fileBytes + ENVELOPE_BYTES) return 'too large';
  const upload = await onlyFileIn(request).catch(() => undefined);
  if (upload) return upload;
  throw new Refusal(
    'INVALID',
    'Send a whole multipart/form-data body with one file and no other field.',
  );
}

async function onlyFileIn(request: FastifyRequest): Promise<Upload | 'too large' | undefined> {
  let upload: Upload | undefined;
  for await (const { file, filename } of request.files(ONE_FILE)) {
    const bytes = await Promise.race([buffer(file), once(file, 'limit')]);
    if (file.truncated || !Buffer.isBuffer(bytes)) return 'too large';
    upload = { name: filename, bytes };
  }
  return upload;
}
