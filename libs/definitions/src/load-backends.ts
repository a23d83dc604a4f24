import type { ProviderBackend } from '@holdpoint/core';
import { findBackendLeaks } from './leaks-to-tenant';
import { listKeys, getSourcePart, getPlace, readYaml, type LoadContext } from './loading';
import { check } from './schema/check';
import { backendsSchema } from './schema/executor';

export interface NamedBackend {
  name: string;
  backend: ProviderBackend;
}

/** In the order of the files, so the first is the default. Undefined if a file has an error. */
export function loadBackends(files: string[], loading: LoadContext): NamedBackend[] | undefined {
  const knownErrors = loading.errors.length;
  const backends: NamedBackend[] = [];
  const fileOf = new Map<string, string>();
  for (const file of files) {
    const source = readYaml(file, loading);
    const entries = source && check(backendsSchema, source, loading);
    if (!source || !entries) continue;
    for (const name of listKeys(source)) {
      const earlier = fileOf.get(name);
      const backend = entries[name];
      if (earlier !== undefined) {
        const message = `duplicate backend name "${name}": ${earlier} already has it`;
        loading.errors.push({ ...getPlace(source, name), message });
      } else if (backend) {
        loading.errors.push(...findBackendLeaks(backend, getSourcePart(source, name)));
        fileOf.set(name, file);
        backends.push({ name, backend });
      }
    }
  }
  return loading.errors.length > knownErrors ? undefined : backends;
}
