import { isJsonObject } from '../json';
import type { Model } from './model';
import type { Tool } from './tool';

/** Anything shorter would also match ordinary text. */
const SHORTEST = 8;

/** Takes known secrets and host paths out of what tools and providers send back. */
export class Redactor {
  private readonly replacements: [needle: string, replacement: string][];

  constructor({ secrets, paths }: { secrets: string[]; paths: string[] }) {
    const replace = (needles: string[], replacement: string) =>
      [...new Set(needles.flatMap(spellings))].map((needle): [string, string] => [
        needle,
        replacement,
      ]);
    this.replacements = [...replace(secrets, '[redacted]'), ...replace(paths, '.')]
      .filter(([needle]) => needle.length >= SHORTEST)
      .sort(([a], [b]) => b.length - a.length);
  }

  tool(tool: Tool): Tool {
    const { name, description, parameters, effect, onDoubt } = tool;
    return {
      ...{ name, description, parameters, effect, onDoubt },
      parse: (text) => tool.parse(text),
      call: async (args, call) => {
        const { outcome, ...labels } = await tool.call(args, call);
        return {
          ...this.value(labels),
          outcome:
            outcome.kind === 'succeeded'
              ? { kind: outcome.kind, result: this.value(outcome.result) }
              : { kind: outcome.kind, error: this.value(outcome.error) },
        };
      },
    };
  }

  model(model: Model): Model {
    return {
      retries: model.retries,
      answer: async (request, stream) => {
        const outcome = await model.answer(request, stream);
        if (outcome.kind === 'answered') return outcome;
        const { code, message } = outcome.failure;
        return { ...outcome, failure: { code, message: this.text(message) } };
      },
    };
  }

  private value<T>(value: T): T {
    if (typeof value === 'string') return this.text(value) as T;
    if (Array.isArray(value)) return value.map((item: unknown) => this.value(item)) as T;
    if (!isJsonObject(value)) return value;
    const entries = Object.entries(value).map(([key, item]) => [this.text(key), this.value(item)]);
    return Object.fromEntries(entries) as T;
  }

  private text(text: string): string {
    return this.replacements.reduce((rest, [needle, mark]) => rest.replaceAll(needle, mark), text);
  }
}

/** As it is, and as it reads inside a URL or inside JSON text. */
function spellings(needle: string): string[] {
  return [needle, encodeURIComponent(needle.toWellFormed()), JSON.stringify(needle).slice(1, -1)];
}
