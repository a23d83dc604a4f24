import { unescape } from 'node:querystring';
import { type JsonObject, parseTemplate, getPlaceInUrl, type TemplatePart } from '@holdpoint/core';
import type { Variables } from '../variables';
import { TemplateValues, UnsendableRequestError } from './template-values';

/** Stands for a value while the URL's structure is read. It needs no encoding anywhere. */
const SLOT = 'holdpointslot';
const SLOTS = new RegExp(`${SLOT}(\\d+)_`, 'g');
const EMPTY_OR_DOTS = /^(\.|%2e){0,2}$/i;

/**
 * A tool's URL. It is parsed before any value goes in, and values then go into single path
 * segments and the query, so none can change the structure.
 */
export class UrlTemplate {
  /** The arguments that have a place in the URL. */
  readonly placed: Set<string | undefined>;
  /** The URL's user and password, as a header's value. */
  readonly authorization?: string;
  private readonly slots: string[][] = [];
  private readonly url?: URL;

  constructor(template: string, variables: Variables) {
    const parts = parseTemplate(template);
    const text = parts.reduce((before, part, at) => {
      if (part.kind === 'text') return before + part.text;
      if (part.kind === 'value') return `${before}${SLOT}${this.slots.push(part.path) - 1}_`;
      if (isCredentialPlace(before, parts.slice(at + 1))) {
        return before + encodeURIComponent(variables.read(part.name, 'credential'));
      }
      return before + variables.read(part.name, getPlaceInUrl(before));
    }, '');

    this.placed = new Set(this.slots.filter(([root]) => root === 'args').map(([, name]) => name));
    this.url = URL.canParse(text) ? new URL(text) : undefined;
    if (this.url?.username || this.url?.password) {
      const [user, password] = [unescape(this.url.username), unescape(this.url.password)];
      this.authorization = `Basic ${Buffer.from(`${user}:${password}`).toString('base64')}`;
      variables.markSecret(password || user, this.authorization);
    }
  }

  fill(scope: JsonObject): URL {
    const { url } = this;
    if (url?.protocol !== 'http:' && url?.protocol !== 'https:') {
      throw new UnsendableRequestError(
        'invalid_tool',
        "The tool's URL is not a valid http or https URL.",
      );
    }
    if ([url.host, url.username, url.password].some((part) => part.includes(SLOT))) {
      throw new UnsendableRequestError(
        'invalid_tool',
        "The tool's URL has a {{…}} value before its path.",
      );
    }
    const values = new TemplateValues(scope);
    const segments = url.pathname.split('/').map((segment) => {
      const filled = this.fillSlots(segment, (path) => values.getRequired(path));
      if (filled === segment || !EMPTY_OR_DOTS.test(filled)) return filled;
      const name = this.fillSlots(segment, (path) => path.join('.'));
      throw new UnsendableRequestError(
        'invalid_arguments',
        `${name} cannot be empty, "." or "..".`,
      );
    });
    const query = this.fillSlots(url.search, (path) => values.getOptional(path));
    return new URL(url.origin + segments.join('/') + query);
  }

  private fillSlots(text: string, valueAt: (path: string[]) => string): string {
    return text.replace(SLOTS, (_slot, index: string) =>
      encodeURIComponent(valueAt(this.slots[Number(index)] ?? [])),
    );
  }
}

/** In the query or before the `@`, a variable is one secret value. Elsewhere it is part of the URL. */
function isCredentialPlace(before: string, after: TemplatePart[]): boolean {
  const rest = after.map((part) => (part.kind === 'text' ? part.text : '')).join('');
  return before.includes('?') || (/:\/\/[^/]*$/.test(before) && /^[^/?#]*@/.test(rest));
}
