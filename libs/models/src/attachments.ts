import type { UserMessage } from '@holdpoint/core';

export interface FilePart {
  kind: 'image' | 'pdf';
  name: string;
  mediaType: string;
  base64: string;
}

export type UserPart = { kind: 'text'; text: string } | FilePart;

/** Each file under its name, and then the words. The model is told of a file that it cannot get. */
export function toUserParts(imageTypes: RegExp, { text, files = [] }: UserMessage): UserPart[] {
  const shown = files.flatMap(({ name, mediaType, content }): UserPart[] => {
    const file = `The attached file ${JSON.stringify(name)}`;
    if (!content) return [toTextPart(`[${file} is no longer available.]`)];
    if (mediaType === 'text/plain') return [toTextPart(`${file}:\n\n${content.toString()}`)];
    const kind = mediaType === 'application/pdf' ? 'pdf' : 'image';
    if (kind === 'image' && !imageTypes.test(mediaType)) {
      return [toTextPart(`[${file} was left out: this model does not read ${mediaType}.]`)];
    }
    return [toTextPart(`${file}:`), { kind, name, mediaType, base64: content.toString('base64') }];
  });
  return [...shown, toTextPart(text)];
}

function toTextPart(text: string): UserPart {
  return { kind: 'text', text };
}
