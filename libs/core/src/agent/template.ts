import { isJsonObject, type Json, type JsonObject } from '../json';
import { type ToolDefinition, toToolTarget } from './definition';
import type { RunIdentity } from './tool';

export type TemplatePart =
  | { kind: 'text'; text: string }
  /** `${NAME}`: a secret, or a variable of the worker. */
  | { kind: 'variable'; name: string }
  /** `{{args.id}}`: a value from the call or the run. */
  | { kind: 'value'; path: string[] };

const REFERENCE =
  /\$\{\s*((?:org\.|user\.)?[A-Za-z_]\w*)\s*\}|\{\{\s*((?:args|user|context)(?:\.[\w-]+)*)\s*\}\}/g;

/** Both kinds of reference are found in one pass, so what one fills in is never expanded again. */
export function parseTemplate(template: string): TemplatePart[] {
  const parts: TemplatePart[] = [];
  let position = 0;
  for (const { 0: whole, 1: name, 2: path = '', index } of template.matchAll(REFERENCE)) {
    if (index > position) parts.push({ kind: 'text', text: template.slice(position, index) });
    parts.push(name ? { kind: 'variable', name } : { kind: 'value', path: path.split('.') });
    position = index + whole.length;
  }
  if (position < template.length) parts.push({ kind: 'text', text: template.slice(position) });
  return parts;
}

export function buildTemplateScope(
  run: Pick<RunIdentity, 'user' | 'context'>,
  args: JsonObject = {},
): JsonObject {
  return { args, user: { ...run.user }, context: run.context };
}

/** The value at a path as text, or undefined where there is none. */
export function findTemplateValue(scope: JsonObject, path: string[]): string | undefined {
  let value: Json | undefined = scope;
  for (const key of path) {
    if (Array.isArray(value)) value = value[Number(key)];
    else value = isJsonObject(value) && Object.hasOwn(value, key) ? value[key] : undefined;
  }
  if (value === undefined || value === null) return undefined;
  return typeof value === 'string' ? value : JSON.stringify(value);
}

/** A prompt reads no variables: it goes to the model, and they may be secrets. */
export function fillPrompt(prompt: string, run: RunIdentity): string {
  const scope = buildTemplateScope(run);
  return prompt.replace(REFERENCE, (whole, _name, path?: string) =>
    path === undefined ? whole : (findTemplateValue(scope, path.split('.')) ?? ''),
  );
}

/** For people to read. It stops filling in once it is `longest` long. */
export function fillTemplate(template: string, scope: JsonObject, longest: number): string {
  let text = '';
  for (const part of parseTemplate(template)) {
    if (text.length > longest) break;
    if (part.kind === 'value') {
      text += findTemplateValue(scope, part.path) ?? '(not given)';
    } else {
      text += part.kind === 'text' ? part.text : `\${${part.name}}`;
    }
  }
  return text;
}

const TENANT_IN_HOST = /^(?:[^/?#]*:\/\/)??[^/?#]*?\$\{\s*(org|user)\./;
export const USER_AND_PASSWORD = /(?<=^[^/?#]*:\/\/)([^/?#]*)@/;

/** `org` or `user`, if a secret of theirs is part of the URL's host. */
export function findTenantInHost(url: string): string | undefined {
  return TENANT_IN_HOST.exec(url)?.[1];
}

/** The same for a tool. Its user and password are encoded, and so cannot choose the host. */
export function findTenantInToolHost(tool: ToolDefinition): string | undefined {
  const target = toToolTarget(tool);
  switch (target.transport) {
    case 'http':
      return findTenantInHost(target.url.replace(USER_AND_PASSWORD, ''));
    case 'stdio':
    case 'module':
    case 'none':
      return undefined;
  }
}
