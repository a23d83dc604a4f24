import { HoldpointError } from './error';

/** JSON leaves these values out, so the server would never learn that a restriction was meant. */
export function refuseDroppedValues(value: unknown, path: string): void {
  if (['undefined', 'function', 'symbol'].includes(typeof value)) {
    throw new HoldpointError(
      'INVALID',
      `${path} is ${typeof value}. Give a value, or leave it out.`,
    );
  }
  if (typeof value !== 'object' || value === null) return;
  for (const [key, inner] of Object.entries(value)) refuseDroppedValues(inner, `${path}.${key}`);
}
