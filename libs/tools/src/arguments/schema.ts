import { compilePattern, type JsonObject } from '@holdpoint/core';
import type { Options, ValidateFunction } from 'ajv';
import addFormats from 'ajv-formats';
import { Ajv2019 } from 'ajv/dist/2019';
import { Ajv2020 } from 'ajv/dist/2020';

const OPTIONS: Options = {
  strict: false,
  logger: false,
  ownProperties: true,
  // So that 19.99 is a multiple of 0.01.
  multipleOfPrecision: 6,
  // Compiling a meta-schema costs far more than the schema, and `compile` rejects bad keywords.
  meta: false,
  validateSchema: false,
  code: { regExp: Object.assign(compilePattern.bind(null), { code: 'compilePattern' }) },
};

/**
 * Drafts 7 to 2020-12 disagree only on tuples, and 2020-12 refuses the older form, so the schema
 * itself shows which it is. Each gets its own Ajv, so that two tools may use the same `$id`.
 */
export function compileSchema(parameters: JsonObject, { allErrors }: Options): ValidateFunction {
  // An asynchronous validator returns a promise, which would pass for "valid".
  const schema = { ...parameters, $async: false as const };
  try {
    return addFormats(new Ajv2020({ ...OPTIONS, allErrors })).compile(schema);
  } catch {
    return addFormats(new Ajv2019({ ...OPTIONS, allErrors })).compile(schema);
  }
}
