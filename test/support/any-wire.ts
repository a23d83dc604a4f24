import { createHash } from 'node:crypto';

export const event = (data: object) => `data: ${JSON.stringify(data)}\n\n`;

export const namedEvent = (type: string, fields: object = {}) =>
  `event: ${type}\n${event({ type, ...fields })}`;

export const argumentsText = (args: unknown = {}) =>
  typeof args === 'string' ? args : JSON.stringify(args);

export const DEFAULT_USAGE = { inputTokens: 10, outputTokens: 5 };

/** Stands in for a provider's signature or encryption: a wire refuses text that no longer fits it. */
export const signatureOf = (text: string) =>
  createHash('sha512').update(JSON.stringify(text)).digest('base64');
