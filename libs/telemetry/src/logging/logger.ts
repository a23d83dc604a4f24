import type { Settings } from '@holdpoint/config';
import type { LoggerService } from '@nestjs/common';
import { destination, type DestinationStream, type Level, pino, stdTimeFunctions } from 'pino';

/** The parts of Nest that narrate its start. */
const BOOT_CONTEXTS = new Set<unknown>([
  'GraphQLModule',
  'InstanceLoader',
  'NestApplication',
  'NestFactory',
  'RouterExplorer',
  'RoutesResolver',
]);

/**
 * Writes JSON lines to stderr. Code logs through Nest, with fields first where it has any:
 * `new Logger('Sweep').warn({ runId, err }, 'Could not wake the run')`.
 */
export function createLogger(
  { logLevel }: Pick<Settings, 'logLevel'>,
  stream: DestinationStream = createLossyStderr(),
): LoggerService {
  const logger = pino(
    {
      level: logLevel,
      base: { pid: process.pid },
      timestamp: stdTimeFunctions.isoTime,
      formatters: { level: (level) => ({ level }) },
      serializers: { err: summarizeError, error: summarizeError },
    },
    stream,
  );

  const writerFor =
    (level: Level) =>
    (...parts: unknown[]) => {
      if (!logger.isLevelEnabled(level)) return;
      // Nest appends the logger's name to the caller's arguments.
      const context =
        parts.length > 1 && typeof parts.at(-1) === 'string' ? parts.pop() : undefined;
      if (level === 'info' && BOOT_CONTEXTS.has(context)) return;
      // Only the first text is the message: Nest passes a stack trace as a second one.
      const message = parts.find((part) => typeof part === 'string');
      logger[level](Object.assign({ context }, ...parts.map(toFields)) as object, message);
    };

  return {
    debug: writerFor('debug'),
    verbose: writerFor('debug'),
    log: writerFor('info'),
    warn: writerFor('warn'),
    error: writerFor('error'),
    fatal: writerFor('fatal'),
  };
}

/**
 * Drops a line that cannot be written, as on a full disk. Pino's own stream would throw at whoever
 * logs, and keep every such line in memory.
 */
function createLossyStderr(): DestinationStream {
  const open = (): DestinationStream =>
    destination({ fd: 2, sync: true }).once('error', () => (stream = open()));
  let stream = open();
  return { write: (line) => stream.write(line) };
}

function toFields(part: unknown): object | null {
  if (part instanceof Error) return { err: part };
  return typeof part === 'object' ? part : null;
}

interface ErrorSummary {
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
  return { name: name ?? 'Error', message: stripQuotedInput(withoutPaths, code), code };
}

/** PostgreSQL's data exceptions and `JSON.parse` quote what they could not read. */
function stripQuotedInput(message: string, code: ErrorSummary['code']): string {
  const quotesInput = /^22...$/.test(String(code)) || message.endsWith('is not valid JSON');
  return quotesInput ? message.replace(/".*"/s, '"…"') : message;
}
