import { type AttemptReport, type CallableTool, buildTemplateScope } from '@holdpoint/core';
import { runWithTimeout } from '../function/timeout';
import { buildIdentityHeaders } from '../http/header-templates';
import type { UnsendableRequestError } from '../http/template-values';
import { toFailedOutcome, toTimedOutOutcome, toUnsentOutcome } from '../report';
import type { Connection } from './connection';
import type { McpConnections } from './connections';
import type { Delivery } from './watched-fetch';
import type { Endpoint } from './endpoint';
import { isSessionGone, toFailureOutcome } from './failure';
import { reportOfResult } from './result';

type Call = Parameters<CallableTool['call']>[1];

/** What is known of an attempt so far, which is what its time-out reports. */
interface Progress {
  delivery: Delivery;
  report?: AttemptReport;
}

export function createMcpCaller(
  name: string,
  timeoutMs: number,
  endpoint: Endpoint,
  connections: McpConnections,
): CallableTool['call'] {
  /** Sends once more on a new connection, but only what is certain not to have been taken. */
  async function send(
    params: { name: string },
    progress: Progress,
    isLastTry = false,
  ): Promise<AttemptReport> {
    const { headers, signal } = progress.delivery;
    const delivery: Delivery = (progress.delivery = { headers, signal, isSent: false });
    let connection: Connection | undefined;
    try {
      connection = await connections.connect(endpoint);
      signal.throwIfAborted();
      progress.report = reportOfResult(
        await connection.call({ ...params }, delivery),
        endpoint.folders,
      );
      // A call may change the list, and the next step should be offered the new one.
      await connection.listed;
      return progress.report;
    } catch (error) {
      if (connection && !signal.aborted && (!delivery.isSent || isSessionGone(error, delivery))) {
        connection.retire();
        if (!isLastTry) return send(params, progress, true);
      }
      return { outcome: toFailureOutcome(error, delivery, endpoint.folders) };
    }
  }

  return async (args, call) => {
    let headers: Delivery['headers'];
    try {
      const own = endpoint.callHeaders?.(buildTemplateScope(call.run, args));
      headers = { ...own, ...buildIdentityHeaders(call) };
    } catch (error) {
      const { code, message } = error as UnsendableRequestError;
      return { outcome: toFailedOutcome(code, message) };
    }
    const over = new AbortController();
    const progress: Progress = { delivery: { headers, signal: over.signal, isSent: false } };
    const params = {
      name,
      arguments: endpoint.folders?.restore(args) ?? args,
      _meta: buildIdentityMeta(call),
    };
    try {
      return await runWithTimeout(send(params, progress), timeoutMs, () => {
        const outcome = progress.delivery.isSent
          ? toTimedOutOutcome(timeoutMs)
          : toUnsentOutcome('timeout');
        over.abort();
        return progress.report ?? { outcome };
      });
    } finally {
      over.abort();
    }
  };
}

function buildIdentityMeta({ run, idempotencyKey }: Call) {
  return {
    'holdpoint/runId': run.id,
    'holdpoint/user': run.user,
    'holdpoint/organizationId': run.organizationId,
    'holdpoint/context': run.context,
    'holdpoint/idempotencyKey': idempotencyKey,
  };
}
