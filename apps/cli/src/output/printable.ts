/** What a terminal would act on, and what would reorder or break the text around it. */
const DISRUPTIVE = /(?!\t)[\p{Cc}\p{Cs}\p{Bidi_Control}\p{Zl}\p{Zp}]/gu;

/** Also what takes no room or looks like a space, and so could make two values look alike. */
const UNSEEN = /(?![ \n])[\p{Cc}\p{Cf}\p{Z}\p{Default_Ignorable_Code_Point}]/gu;

function escape(character: string): string {
  if (character === '\n') return '\\n';
  return character
    .split('')
    .map((unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`)
    .join('');
}

/** One line that a terminal only displays. Characters are spelt out, so that none is hidden. */
export function toPrintable(text: string): string {
  return text.replace(DISRUPTIVE, escape);
}

/** JSON in which every character can be seen, and which parses to the same value. */
export function toPrintableJson(value: unknown, indent = 0): string {
  return JSON.stringify(value, null, indent).replace(UNSEEN, escape);
}
