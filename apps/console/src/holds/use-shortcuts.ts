import { useEffect, useEffectEvent } from 'react';

const TAKES_LETTERS = 'input, textarea, select, [role="menu"], [role="dialog"]';

/**
 * A field can vanish in mid-sentence, when somebody else decides first. The rest of the sentence
 * must not open another card and press its buttons, so typing lasts until the person ends it.
 */
let isTyping = false;
const endTyping = () => (isTyping = false);
document.addEventListener('input', () => (isTyping = true));
document.addEventListener('submit', endTyping);
document.addEventListener('pointerdown', endTyping);
document.addEventListener('keydown', ({ key }) => ['Escape', 'Tab'].includes(key) && endTyping());

/** Single keys, by their lower-case letter. They rest while somebody types. */
export function useShortcuts(actions: Partial<Record<string, () => void>>): void {
  const onKeyDown = useEffectEvent((event: KeyboardEvent) => {
    if (isTyping || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.target instanceof Element && event.target.closest(TAKES_LETTERS)) return;
    const action = actions[event.key.toLowerCase()];
    if (!action) return;
    event.preventDefault();
    action();
  });
  useEffect(() => {
    const listener = (event: KeyboardEvent) => onKeyDown(event);
    document.addEventListener('keydown', listener);
    return () => document.removeEventListener('keydown', listener);
  }, []);
}
