import { CREDENTIAL_NAME } from './redaction';

/** Whoever knows a webhook's address or a session's id can use it. */
const CAPABILITY_NAME = /hook|session|signature|(^|[-_])sig$/i;
const IDENTIFIER_NAME =
  /(^|[-_.])(id|name|version|stage|env|environment|region|project|account|tenant|org|repo|bucket|branch|model|host|domain|dir|folder)$/i;

/** A word, a small number or a part of a version, as in `eu-west-1`, `v1beta2` or `2024-10-01`. */
const ORDINARY_WORD = /^(\p{Lu}?\p{Ll}{1,15}\d{0,2}|\d{0,5}|v\d+[a-z]+\d*)$/u;
const URL_PARTS =
  /^(?:[a-z][\w+.-]*:\/\/)?(?:(?<user>[^/?#]*)@)?[^/?#]*(?<path>[^?#]*)(?:\?(?<query>[^#]*))?/i;
/** A shorter segment of a path is a name or an id, such as a team's or a gateway's. */
const SHORTEST_KEY = 12;

/**
 * Where a variable goes: before a URL's path, in it, where credentials go (a header, the query,
 * the user and password), or to a program.
 */
export type VariablePlace = 'origin' | 'path' | 'credential' | 'program';

/** Of a variable that follows this start of a URL. */
export function getPlaceInUrl(before: string): VariablePlace {
  if (before.includes('?')) return 'credential';
  return /:\/\/.*\//.test(before) ? 'path' : 'origin';
}

/** What a run's record must not show of a variable. A base URL or a version gives nothing. */
export function listVariableSecrets(name: string, value: string, place: VariablePlace): string[] {
  const secrets = listSecretParts(name, value, place);
  // No escaping changes these, so they are found in spellings that nobody has listed.
  const stretches = secrets.flatMap((secret) => secret.match(/[\w-]{16,}/g) ?? []);
  return [...secrets, ...stretches.filter((text) => !isOrdinary(text))];
}

function listSecretParts(name: string, value: string, place: VariablePlace): string[] {
  const isNamedSecret = CREDENTIAL_NAME.test(name) || CAPABILITY_NAME.test(name);
  if (/^[a-z][\w+.-]*:\/\//i.test(value)) return listUrlSecrets(value, isNamedSecret);
  if (place === 'origin') {
    if (/[/?@]/.test(value)) return listUrlSecrets(value, isNamedSecret);
    return CREDENTIAL_NAME.test(name) ? [value, value.toLowerCase()] : [];
  }
  if (place === 'credential') return [value];
  const mayBePassphrase = place === 'path' && /[^/]{16}/.test(value);
  const isPlain = IDENTIFIER_NAME.test(name) || (isOrdinary(value) && !mayBePassphrase);
  if (isPlain && !isNamedSecret) return [];
  if (place === 'path') return [...listPathForms(value), ...listUrlSecrets(`/${value}`, false)];
  const isFileOrProse = /^[~.]*\/|\s/.test(value);
  return isFileOrProse && !CREDENTIAL_NAME.test(name) ? [] : [value];
}

/** The parts, since a server echoes its path or one parameter, and seldom the whole URL. */
function listUrlSecrets(url: string, isNamedSecret: boolean): string[] {
  const { user = '', path = '', query = '' } = URL_PARTS.exec(url)?.groups ?? {};
  const [name = '', ...rest] = user.split(':');
  const password = rest.join(':');
  const segments = path.split('/').filter(Boolean);
  const keys = segments.filter((segment) => segment.length >= SHORTEST_KEY && !isOrdinary(segment));
  const parameters = [...new URLSearchParams(query)].flatMap(([key, value]) =>
    CREDENTIAL_NAME.test(key) || CAPABILITY_NAME.test(key) || !isOrdinary(value) ? value : [],
  );
  const last = segments.at(-1) ?? '';
  // Of `/hooks/correct-horse`, but not of `/webhooks`, which ordinary text holds too.
  const isLastSecret = isNamedSecret && !ORDINARY_WORD.test(last);
  return [
    ...[password, password && isOrdinary(name) ? '' : name].flatMap((text) => [text, decode(text)]),
    ...[...keys, isLastSecret ? last : ''].flatMap(listPathForms),
    ...parameters,
  ].filter(Boolean);
}

/** As it is written, as it is sent, and as a server reads it. */
function listPathForms(text: string): string[] {
  const url = new URL('http://host');
  url.pathname = `/-${text}`;
  return [text, url.pathname.slice(2), decode(text)];
}

function isOrdinary(text: string): boolean {
  return text.split(/[-_./, ]/).every((word) => ORDINARY_WORD.test(word));
}

/** Unlike `decodeURIComponent`, this lets a stray "%" stand. */
function decode(text: string): string {
  return new URLSearchParams(`=${text.replace(/[+&]/g, encodeURIComponent)}`).get('') ?? text;
}
