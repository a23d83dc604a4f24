import { serveOnLoopback } from './loopback-server';

export interface ReceivedSpan {
  name: string;
  traceId: string;
  spanId: string;
  parentSpanId?: string;
  startTimeUnixNano: string;
  endTimeUnixNano: string;
  links: { traceId: string }[];
  /** Its resource's included. */
  attributes: Record<string, unknown>;
}

const plain = (attributes: { key: string; value: object }[]) =>
  Object.fromEntries(attributes.map(({ key, value }) => [key, Object.values(value)[0]]));

/** Receives OTLP over HTTP. It keeps every body, and reads the spans of those that are JSON. */
export async function startOtlpReceiver() {
  const exports: { type?: string; body: string }[] = [];
  const spans: ReceivedSpan[] = [];
  const server = await serveOnLoopback(async ({ url, headers }, body, response) => {
    if (url !== '/v1/traces') throw new Error(`Nothing is received at ${url}`);
    const type = headers['content-type'];
    exports.push({ type, body });
    const resources = type === 'application/json' ? JSON.parse(body).resourceSpans : [];
    for (const { resource, scopeSpans } of resources) {
      for (const span of scopeSpans.flatMap((scope) => scope.spans)) {
        spans.push({ ...span, attributes: plain([...resource.attributes, ...span.attributes]) });
      }
    }
    response.end();
  });
  return { ...server, exports, spans };
}
