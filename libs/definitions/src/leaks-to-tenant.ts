import { parseTemplate, type ProviderBackend } from '@holdpoint/core';
import { placeIn, type Source } from './loading';
import type { Problem } from './problems';

const TENANT_IN_HOST = /^(?:[^/?#]*:\/\/)??[^/?#]*?\$\{\s*(org|user)\./;

/** What an operator's backend would send to a host that a tenant chose, and is not that tenant's. */
export function leaksToTenant(
  { baseUrl = '', apiKey = '' }: ProviderBackend,
  entry: Source,
): Problem[] {
  const tenant = TENANT_IN_HOST.exec(baseUrl)?.[1];
  if (tenant === undefined) return [];
  const leak = (key: string, what: string) => ({
    ...placeIn(entry, 'auth', key),
    message: `${what} would be sent to a host that a tenant chose. Use \${${tenant}.NAME}`,
  });
  const leaks = parseTemplate(baseUrl).flatMap((part) =>
    part.kind === 'variable' && !part.name.startsWith(`${tenant}.`)
      ? leak('base_url', `\${${part.name}} in "base_url"`)
      : [],
  );
  const isTyped = parseTemplate(apiKey).some(({ kind }) => kind === 'text');
  return isTyped ? [...leaks, leak('api_key', 'a typed "api_key"')] : leaks;
}
