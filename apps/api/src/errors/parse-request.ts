import { Refusal } from '@holdpoint/core';
import type { z } from 'zod';

/** A body, query or path of an HTTP route, or a refusal that names its first fault. */
export function parseRequest<Shape extends z.ZodType>(
  shape: Shape,
  input: unknown,
): z.output<Shape> {
  const { data, error } = shape.safeParse(input);
  if (!error) return data;
  const [issue] = error.issues;
  const subject = issue?.path.length ? issue.path.join('.') : 'The request body';
  throw new Refusal('INVALID', `${subject}: ${issue?.message}.`);
}
