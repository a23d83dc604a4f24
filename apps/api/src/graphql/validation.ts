import { Refusal } from '@holdpoint/core';
import type { ArgumentMetadata, PipeTransform } from '@nestjs/common';
import { Args } from '@nestjs/graphql';
import { Matches, validateSync } from 'class-validator';

const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/;

export function IsId({ each = false } = {}): PropertyDecorator {
  return Matches(UUID, {
    each,
    message: '$property must be an id: give the whole id, a UUID in lower case',
  });
}

/**
 * Checks an argument against the class-validator rules of its class. Nest's own pipe would also
 * rebuild JSON values, dropping keys such as `constructor` from arguments that a person approved.
 */
export const validated: PipeTransform<object | null | undefined> = {
  transform(value, { metatype }: ArgumentMetadata) {
    if (!value || !metatype) return value;
    const instance = Object.assign(new metatype() as object, value);
    const faults = validateSync(instance, { forbidUnknownValues: false }).flatMap(
      ({ constraints = {} }) => Object.values(constraints),
    );
    if (faults.length > 0) throw new Refusal('INVALID', `${faults.join('; ')}.`);
    return value;
  },
};

/** The one argument of a mutation. */
export function Input(): ParameterDecorator {
  return Args('input', validated);
}
