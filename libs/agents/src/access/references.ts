import {
  parseTemplate,
  type ProviderBackend,
  type ToolDefinition,
  toToolTarget,
} from '@holdpoint/core';

/** One use of `${…}` in a definition. */
export interface Reference {
  /** As written: `NAME`, `org.NAME` or `user.NAME`. */
  variable: string;
  /** Where the value is sent. Absent unless the definition spells the host out. */
  destination?: URL;
}

/** The host is complete, so nothing that is filled in after this can change it. */
const PAST_THE_HOST = /^https?:\/\/[^/\\?#]+[/?#]/i;

export function listToolReferences(tool: ToolDefinition): Reference[] {
  const target = toToolTarget(tool);
  switch (target.transport) {
    case 'http':
      return toReferences(
        [target.url, ...Object.values(target.headers)],
        findDestination(target.url),
      );
    case 'stdio':
      return toReferences([target.command, ...target.args, ...Object.values(target.env)]);
    case 'module':
    case 'none':
      return [];
  }
}

export function listBackendReferences({ apiKey = '', baseUrl = '' }: ProviderBackend): Reference[] {
  return toReferences([apiKey, baseUrl], findDestination(baseUrl));
}

export function listVariables(template = ''): string[] {
  return parseTemplate(template).flatMap((part) => (part.kind === 'variable' ? part.name : []));
}

export function findDestination(urlTemplate = ''): URL | undefined {
  const [first, ...rest] = parseTemplate(urlTemplate);
  if (first?.kind !== 'text') return undefined;
  const isFixed = rest.length === 0 || PAST_THE_HOST.test(first.text);
  return isFixed && URL.canParse(first.text) ? new URL(first.text) : undefined;
}

function toReferences(templates: string[], destination?: URL): Reference[] {
  return templates
    .flatMap((each) => listVariables(each))
    .map((variable) => ({ variable, destination }));
}
