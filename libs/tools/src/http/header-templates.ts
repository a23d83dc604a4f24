import {
  type CallableTool,
  CREDENTIAL_NAME,
  type JsonObject,
  parseTemplate,
} from '@holdpoint/core';
import type { Variables } from '../variables';
import { TemplateValues, UnsendableRequestError } from './template-values';

/** Fills in the variables now, and returns what fills in a call's values. Names are lower case. */
export function compileHeaderTemplates(
  headers: Record<string, string>,
  variables: Variables,
): (scope: JsonObject) => Record<string, string> {
  const templates = Object.entries(headers).map(([name, template]) => {
    const pieces = parseTemplate(template).map((part) => {
      if (part.kind !== 'variable') return part.kind === 'text' ? part.text : part.path;
      return variables.read(part.name, 'credential');
    });
    if (CREDENTIAL_NAME.test(name) && pieces.every((piece) => typeof piece === 'string')) {
      variables.markSecret(pieces.join('').trim());
    }
    return { name: name.toLowerCase(), pieces };
  });

  return (scope) => {
    const values = new TemplateValues(scope);
    return Object.fromEntries(
      templates.map(({ name, pieces }) => {
        const filled = pieces.map((piece) =>
          typeof piece === 'string' ? piece : values.getOptional(piece),
        );
        return [name, toHeaderValue(name, filled.join(''))];
      }),
    );
  };
}

function toHeaderValue(name: string, text: string): string {
  if (/\p{Cc}/u.test(text)) {
    const message = `The ${name} header cannot hold a line break or another control character.`;
    throw new UnsendableRequestError('invalid_arguments', message);
  }
  // A header is written as Latin-1, so this puts the text's UTF-8 bytes on the wire.
  return Buffer.from(text).toString('latin1');
}

/** Whose call this is. They go after a file's own headers, which cannot replace them. */
export function buildIdentityHeaders({
  run,
  idempotencyKey,
  traceparent,
}: Parameters<CallableTool['call']>[1]) {
  return {
    'idempotency-key': idempotencyKey,
    'holdpoint-run-id': run.id,
    'holdpoint-user-id': run.user.id,
    'holdpoint-organization-id': run.organizationId,
    ...(traceparent && { traceparent }),
  };
}
