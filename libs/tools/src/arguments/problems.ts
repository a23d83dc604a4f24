import type { ErrorObject, ValidateFunction } from 'ajv';
import { pathOf } from './nulls';

const LISTED_PROBLEMS = 10;

/** What the last validation found, in words that a model can act on. `whole` names the value. */
export function describeProblems({ errors }: ValidateFunction, whole: string): string {
  const problems = errors?.slice(0, LISTED_PROBLEMS).map((error) => describe(error, whole));
  return [...new Set(problems)].join('; ');
}

function describe(error: ErrorObject, whole: string): string {
  const path = pathOf(error);
  const subject = path.length > 0 ? `"${path.join('.')}"` : whole;
  switch (error.keyword) {
    case 'required':
      return `"${[...path, error.params.missingProperty].join('.')}" is required`;
    case 'additionalProperties':
    case 'unevaluatedProperties':
      return `${subject} is not a known property`;
    case 'enum':
      return `${subject} must be one of ${JSON.stringify(error.params.allowedValues)}`;
    case 'const':
      return `${subject} must be ${JSON.stringify(error.params.allowedValue)}`;
    default:
      return `${subject} ${error.message ?? 'is not valid'}`;
  }
}
