import { isUtf8 } from 'node:buffer';
import { type AttemptOutcome, type AttemptReport, isJsonObject, type Json } from '@holdpoint/core';
import {
  toFailedOutcome,
  report,
  toTimedOutOutcome,
  toUnknownOutcome,
  toUnsentOutcome,
  toUnsureOutcome,
} from '../report';
import { truncateResult, parseResult } from '../result';
import type { Exchange, HttpResponse } from './exchange';

/** The 5xx statuses that say the request was turned away. Any other may follow the work. */
const TURNED_AWAY = new Set([501, 503, 505, 511]);
const BROKEN_MARK = '\n[Cut: the call succeeded, but its answer broke off here.]';

export function reportOf(exchange: Exchange, timeoutMs: number): AttemptReport {
  if (exchange.kind === 'answered') {
    const receipts = listHeaderValues(exchange, 'holdpoint-receipt');
    const workspace = listHeaderValues(exchange, 'holdpoint-workspace').at(-1);
    return report(toOutcome(exchange), receipts, workspace);
  }
  const { kind, cause } = exchange;
  if (kind === 'unsent') return { outcome: toUnsentOutcome(cause) };
  if (cause === 'timeout') return { outcome: toTimedOutOutcome(timeoutMs) };
  const message = `The connection broke after the request was sent (${cause}).`;
  return { outcome: toUnknownOutcome('connection_lost', message) };
}

function toOutcome(response: HttpResponse): AttemptOutcome {
  const { status } = response;
  const text = decode(response);
  if (status < 300) return { kind: 'succeeded', result: toResult(response, text) };

  const body = parseResult(text);
  const { code, message } = isJsonObject(body) && isJsonObject(body.error) ? body.error : {};
  if (typeof code === 'string' && code && typeof message === 'string') {
    // Gateways word their own time-outs this way too, while the tool behind them goes on.
    return (canFollowSideEffect(status) ? toUnsureOutcome : toFailedOutcome)(code, message);
  }

  const summary = `The tool answered HTTP ${status}${formatDetail(status, text.trim())}`;
  return (canFollowSideEffect(status) ? toUnknownOutcome : toFailedOutcome)(
    `http_${status}`,
    summary,
  );
}

/** A 303 points to the result of work that is done. */
export function canFollowSideEffect(status: number): boolean {
  return status === 303 || (status >= 500 && !TURNED_AWAY.has(status));
}

/** A refusal's body helps the model. A crash's body or an error page tends to be a stack trace. */
function formatDetail(status: number, text: string): string {
  if (status < 400) return ', a redirect that was not followed.';
  return status < 500 && text && !text.startsWith('<') ? `: ${text}` : '.';
}

function toResult({ ending, headers }: HttpResponse, text: string): Json {
  if (ending === 'too_long') return truncateResult(text);
  if (ending === 'broken') return text + BROKEN_MARK;
  if (text === '') return null;
  const isJson = /json/i.test(String(headers['content-type'])) || /^\s*[[{]/.test(text);
  return isJson ? parseResult(text) : text;
}

function decode({ headers, body }: HttpResponse): string {
  const charset = /charset="?([\w-]+)/i.exec(String(headers['content-type']))?.[1];
  try {
    return new TextDecoder(charset).decode(body);
  } catch {
    return body.toString();
  }
}

/** A header is read as Latin-1, but most servers write UTF-8. */
function listHeaderValues({ headers }: HttpResponse, name: string): string[] {
  return [headers[name] ?? []].flat().map((value) => {
    const bytes = Buffer.from(value, 'latin1');
    return (isUtf8(bytes) ? bytes.toString() : value).trim();
  });
}
