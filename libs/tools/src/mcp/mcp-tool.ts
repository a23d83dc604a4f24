import { type AttemptReport, type CallableTool, templateScope } from '@holdpoint/core';
import { withinTime } from '../function/within-time';
import { identityHeaders } from '../http/header-templates';
import type { UnsendableRequestError } from '../http/template-values';
import { failed, timedOut, unsent } from '../report';
import type { Connection } from './connection';
import type { McpConnections } from './connections';
import type { Delivery } from './watched-fetch';
import type { Endpoint } from './endpoint';
import { isSessionGone, outcomeOfFailure } from './failure';
import { reportOfResult } from './result';

type Call = Parameters<CallableTool['call']>[1];

/** What is known of an attempt so far, which is what its time-out reports. */
interface Progress {
  delivery: Delivery;
  report?: AttemptReport;
}

export function mcpCaller(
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
      return { outcome: outcomeOfFailure(error, delivery, endpoint.folders) };
    }
  }

  return async (args, call) => {
    let headers: Delivery['headers'];
    try {
      const own = endpoint.callHeaders?.(templateScope(call.run, args));
      headers = { ...own, ...identityHeaders(call) };
    } catch (error) {
      const { code, message } = error as UnsendableRequestError;
      return { outcome: failed(code, message) };
    }
    const over = new AbortController();
    const progress: Progress = { delivery: { headers, signal: over.signal, isSent: false } };
    const params = {
      name,
      arguments: endpoint.folders?.restore(args) ?? args,
      _meta: identityMeta(call),
    };
    try {
      return await withinTime(send(params, progress), timeoutMs, () => {
        const outcome = progress.delivery.isSent ? timedOut(timeoutMs) : unsent('timeout');
        over.abort();
        return progress.report ?? { outcome };
      });
    } finally {
      over.abort();
    }
  };
}

function identityMeta({ run, idempotencyKey }: Call) {
  return {
    'holdpoint/runId': run.id,
    'holdpoint/user': run.user,
    'holdpoint/organizationId': run.organizationId,
    'holdpoint/context': run.context,
    'holdpoint/idempotencyKey': idempotencyKey,
  };
}
