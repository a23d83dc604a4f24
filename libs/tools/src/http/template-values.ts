import { formatBytes, type JsonObject, findTemplateValue } from '@holdpoint/core';

const MOST_BYTES = 64 * 1024;

/** No request can be made from these values, so none is sent. */
export class UnsendableRequestError extends Error {
  constructor(
    readonly code: 'invalid_arguments' | 'invalid_tool',
    message: string,
  ) {
    super(message);
  }
}

/** The values for one URL or one set of headers, which a template could repeat without end. */
export class TemplateValues {
  private room = MOST_BYTES;

  constructor(private readonly scope: JsonObject) {}

  getRequired(path: string[]): string {
    const value = this.take(path);
    if (value !== undefined) return value;
    throw new UnsendableRequestError(
      'invalid_arguments',
      `The request needs a value for ${path.join('.')}.`,
    );
  }

  /** An argument may be left out. The user and the context may scope the request, so they may not. */
  getOptional(path: string[]): string {
    return path[0] === 'args' ? (this.take(path) ?? '') : this.getRequired(path);
  }

  private take(path: string[]): string | undefined {
    const value = findTemplateValue(this.scope, path);
    this.room -= Buffer.byteLength(value ?? '');
    if (this.room >= 0) return value?.toWellFormed();
    const message = `The values in a URL or in headers are limited to ${formatBytes(MOST_BYTES)}.`;
    throw new UnsendableRequestError('invalid_arguments', message);
  }
}
