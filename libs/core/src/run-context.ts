import { isJsonObject, isNestedDeeperThan, isStorable, type JsonObject } from './json';
import { LIMITS, refuseLargerThan } from './limits';
import { Refusal } from './refusal';

export function parseContext(context: unknown): JsonObject | undefined {
  if (context === undefined || context === null) return undefined;
  if (!isJsonObject(context)) throw new Refusal('INVALID', 'context must be a JSON object.');
  if (isNestedDeeperThan(context, LIMITS.nesting)) {
    throw new Refusal('INVALID', `context is nested deeper than ${LIMITS.nesting} levels.`);
  }
  if (!isStorable(context)) {
    throw new Refusal('INVALID', 'context must not hold a NUL character or a lone surrogate.');
  }
  refuseLargerThan(LIMITS.contextBytes, 'context', JSON.stringify(context));
  return context;
}
