import type { Environment } from './environment';

const PROTOCOLS = ['http/protobuf', 'http/json'] as const;

/** The SDK reads the endpoint, the headers, the sampler and the rest of `OTEL_*` by itself. */
export interface TracingSettings {
  protocol: (typeof PROTOCOLS)[number];
}

/** Undefined unless an endpoint or the exporter is named. */
export function readTracingSettings(environment: Environment): TracingSettings | undefined {
  if (environment.choice('OTEL_SDK_DISABLED', ['true', 'false']) === 'true') return undefined;
  const exporter = environment.choice('OTEL_TRACES_EXPORTER', ['otlp', 'none']);
  if (exporter === 'none') return undefined;
  const endpoint =
    environment.url('OTEL_EXPORTER_OTLP_TRACES_ENDPOINT', ['http', 'https']) ??
    environment.url('OTEL_EXPORTER_OTLP_ENDPOINT', ['http', 'https']);
  if (!exporter && !endpoint) return undefined;
  const protocol =
    environment.choice('OTEL_EXPORTER_OTLP_TRACES_PROTOCOL', PROTOCOLS) ??
    environment.choice('OTEL_EXPORTER_OTLP_PROTOCOL', PROTOCOLS);
  return { protocol: protocol ?? 'http/protobuf' };
}
