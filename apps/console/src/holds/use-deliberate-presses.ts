import {
  type KeyboardEvent,
  type MouseEvent,
  useEffect,
  useLayoutEffect,
  useRef,
  useState,
} from 'react';

/** Less than anybody needs to read a card, and more than a press that is already on its way. */
const SETTLING_MS = 400;

/**
 * Keeps a press that was meant for something else from deciding a hold: the second half of a double
 * click, a key that is held down, or a click on buttons that have only just come to this place.
 */
export function useDeliberatePresses() {
  const ref = useRef<HTMLElement>(null);
  const [top, setTop] = useState<number>();
  const [settledTop, setSettledTop] = useState<number | null>(null);

  // eslint-disable-next-line react-hooks/exhaustive-deps -- any render can move it, and an equal value renders nothing
  useLayoutEffect(() => setTop(ref.current?.offsetTop));
  useEffect(() => {
    const timer = setTimeout(() => setSettledTop(top ?? null), SETTLING_MS);
    return () => clearTimeout(timer);
  }, [top]);

  return { ref, isSettling: top !== settledTop, onClickCapture, onKeyDownCapture };
}

function onClickCapture(event: MouseEvent): void {
  if (event.detail < 2) return;
  event.preventDefault();
  event.stopPropagation();
}

function onKeyDownCapture(event: KeyboardEvent): void {
  if (event.repeat && event.key === 'Enter' && !(event.target instanceof HTMLTextAreaElement)) {
    event.preventDefault();
  }
}
