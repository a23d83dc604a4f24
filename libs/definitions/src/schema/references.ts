import { parseTemplate, type Json, type TemplatePart } from '@holdpoint/core';

const USER_FIELDS = [
  'id',
  'email',
  'role',
  'groups',
  'emailVerified',
  'externalId',
  'organizationExternalId',
];

/** What is wrong with the `${…}` and `{{…}}` in a URL or a header. */
export function findTemplateFault(template: string): string | undefined {
  return parseTemplate(template).map(findPartFault).find(Boolean);
}

/** The same for a backend's key and address, which no call or run can change. */
export function findSettingFault(template: string): string | undefined {
  return parseTemplate(template).some(({ kind }) => kind === 'value')
    ? 'cannot use {{…}}. Only ${NAME} is filled in here'
    : findTemplateFault(template);
}

/** The same for a connection that outlasts a call. */
export function findConnectionFault(template: string): string | undefined {
  return parseTemplate(template).some((part) => part.kind === 'value' && part.path[0] === 'args')
    ? 'cannot use {{args.…}}, since one connection serves many calls'
    : findTemplateFault(template);
}

/** For a value that goes to the provider as it is written. */
export function findLiteralFault(value: Json): string | undefined {
  return parseTemplate(JSON.stringify(value)).some(({ kind }) => kind !== 'text')
    ? 'is sent as it is written, so it cannot use ${NAME} or {{…}}'
    : undefined;
}

/** A prompt is free text, so only what would be read as a reference is checked. */
export function findPromptFault(prompt: string): string | undefined {
  return parseTemplate(prompt)
    .filter((part) => part.kind === 'value')
    .map((part) =>
      part.path[0] === 'args'
        ? 'cannot use {{args.…}}, which only a tool has'
        : findPartFault(part),
    )
    .find(Boolean);
}

/** A reason is shown to people and to the model, so no secret is filled into it. */
export function findReasonFault(reason: string): string | undefined {
  return parseTemplate(reason)
    .map((part) => {
      if (part.kind === 'variable') return 'cannot use ${NAME}, which may be a secret';
      return part.kind === 'value' || part.text.includes('{{') ? findPartFault(part) : undefined;
    })
    .find(Boolean);
}

export function findUrlFault(template: string): string | undefined {
  const parts = parseTemplate(template);
  const firstValue = parts.findIndex(({ kind }) => kind === 'value');
  if (
    firstValue >= 0 &&
    !/^\w+:\/\/[^/?#\\]+[/?]/.test(buildPlaceholderUrl(parts.slice(0, firstValue)))
  ) {
    return 'cannot use {{…}} in its scheme, host or port. Put it after the "/" that follows the host';
  }
  const url = buildPlaceholderUrl(parts);
  const hasVariables = parts.some(({ kind }) => kind === 'variable');
  const isValid = /^https?:\/\/[^/?#\\]/i.test(url) && (hasVariables || URL.canParse(url));
  return isValid ? undefined : 'must be a URL that starts with http:// or https://';
}

/** The URL with stand-ins. A leading variable is the scheme, or else the whole origin. */
function buildPlaceholderUrl(parts: TemplatePart[]): string {
  const text = parts.map((part) => (part.kind === 'text' ? part.text : 'x')).join('');
  if (parts[0]?.kind !== 'variable') return text;
  return text.startsWith('x:/') ? `https${text.slice(1)}` : `https://${text}`;
}

function findPartFault(part: TemplatePart): string | undefined {
  switch (part.kind) {
    case 'variable':
      return undefined;
    case 'value': {
      const [root, field] = part.path;
      return root === 'user' && field !== undefined && !USER_FIELDS.includes(field)
        ? `{{user.…}} has only ${USER_FIELDS.join(', ')}`
        : undefined;
    }
    case 'text':
      if (part.text.includes('${'))
        return 'has a "${" that is not of the form ${NAME}, ${org.NAME} or ${user.NAME}';
      return part.text.includes('{{')
        ? 'has a "{{" that is not {{args.NAME}}, {{user.NAME}} or {{context.NAME}}'
        : undefined;
  }
}
