export interface ErrorSummary {
  name: string;
  message: string;
  code?: string | number;
}

/** Leaves out the stack, which holds host paths, and the rest, where a query's parameters are. */
export function summarizeError(error: unknown): ErrorSummary {
  const { name, message, code, errors } = Object(error) as Partial<
    ErrorSummary & { errors: unknown[] }
  >;
  if (typeof message !== 'string') {
    return { name: 'Error', message: typeof error === 'string' ? error : 'Unknown error' };
  }
  // Node reports a host with several addresses as an AggregateError that has no message.
  if (message === '' && errors?.length) return summarizeError(errors[0]);
  const [withoutPaths = ''] = message.split(/\n(?:\s+at |Require stack:)/);
  return { name: name ?? 'Error', message: withoutInput(withoutPaths, code), code };
}

/** PostgreSQL's data exceptions and `JSON.parse` quote what they could not read. */
function withoutInput(message: string, code: ErrorSummary['code']): string {
  const quotesInput = /^22...$/.test(String(code)) || message.endsWith('is not valid JSON');
  return quotesInput ? message.replace(/".*"/s, '"…"') : message;
}
