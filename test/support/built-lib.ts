import { createRequire } from 'node:module';
import { join } from 'node:path';

declare const requireOutsideJest: NodeJS.Require | undefined;

/** A lib from dist/, loaded once. Imported, it would bring Nest and TypeORM into each file anew. */
export function builtLib<Lib>(name: string): Lib {
  const load =
    typeof requireOutsideJest === 'undefined' ? createRequire(__filename) : requireOutsideJest;
  return load(join(__dirname, '../../dist/libs', name, 'src'));
}
