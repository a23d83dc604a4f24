import {
  type FailureCode,
  MODEL_PROVIDERS,
  parseTemplate,
  getPlaceInUrl,
  type ProviderBackend,
  listVariableSecrets,
} from '@holdpoint/core';
import { ModelFault } from './model-fault';

type Variable = (name: string) => string | undefined;

export interface Credentials {
  /** The only way to the environment, so the caller decides what an agent may read. */
  variable: Variable;
  /** A member's or an organization's key, which is used in place of the backend's own. */
  key?: string;
}

export interface Endpoint {
  baseUrl: URL;
  /** Absent for a server that may need none. */
  apiKey?: string;
  secrets: string[];
}

export function resolveEndpoint(
  backend: ProviderBackend,
  { variable, key }: Credentials,
): Endpoint {
  const provider = MODEL_PROVIDERS[backend.api];
  // A value pasted into a file or a secret store often ends in a newline.
  const read: Variable = (name) => variable(name)?.trim() || undefined;
  const inUrl: string[] = [];
  const readIntoUrl = (name: string, before: string) => {
    const value = read(name);
    if (value) inUrl.push(...listVariableSecrets(name, value, getPlaceInUrl(before)));
    return value;
  };
  const ownUrl = backend.baseUrl && fill(backend.baseUrl, readIntoUrl, 'provider_not_configured');
  const chosenUrl = ownUrl || readIntoUrl(provider.urlVariable, '');
  const baseUrl = parseBaseUrl(chosenUrl ?? provider.url);

  // The server's key goes only where the server's own settings point.
  const inheritedKey = ownUrl ? undefined : read(provider.keyVariable);
  const apiKey =
    key?.trim() || (backend.apiKey ? fill(backend.apiKey, read, 'missing_api_key') : inheritedKey);
  if (!apiKey && !chosenUrl) {
    throw new ModelFault('missing_api_key', `${provider.keyVariable} is not set`);
  }
  if (apiKey && !/^[ -~]+$/.test(apiKey)) {
    throw new ModelFault('invalid_api_key', 'The key holds a line break or a non-ASCII character');
  }

  const inQuery = [...baseUrl.searchParams].filter(([name]) => /key|token|secret/i.test(name));
  const secrets = [apiKey ?? '', ...inUrl, ...inQuery.map(([, value]) => value)].filter(Boolean);
  return { baseUrl, apiKey, secrets };
}

function fill(
  template: string,
  read: (name: string, before: string) => string | undefined,
  codeIfUnset: FailureCode,
): string {
  const filled = parseTemplate(template).reduce((before, part) => {
    if (part.kind === 'text') return before + part.text;
    if (part.kind === 'value') {
      throw new ModelFault('provider_not_configured', 'A key or URL cannot read {{…}} values');
    }
    const value = read(part.name, before);
    if (value === undefined) throw new ModelFault(codeIfUnset, `${part.name} is not set`);
    return before + value;
  }, '');
  return filled.trim();
}

function parseBaseUrl(text: string): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url?.protocol !== 'http:' && url?.protocol !== 'https:') {
    throw new ModelFault('provider_not_configured', 'The base URL is not an http or https URL');
  }
  if (url.username || url.password) {
    throw new ModelFault('provider_not_configured', 'The base URL cannot hold a user or password');
  }
  return url;
}
