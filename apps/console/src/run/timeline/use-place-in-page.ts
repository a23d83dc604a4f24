import { useCallback, useState } from 'react';

/** The element that scrolls the page, and how far down in it a list begins. */
export function usePlaceInPage() {
  const [scroller, setScroller] = useState<HTMLElement | null>(null);
  const [top, setTop] = useState(0);
  const ref = useCallback((list: HTMLElement | null) => {
    if (!list) return;
    const main = list.closest('main');
    setScroller(main);
    // Cards and notices above the list come and go, and each changes the height of the page.
    const observer = new ResizeObserver(() => setTop(list.offsetTop));
    for (const page of main?.children ?? []) observer.observe(page);
    return () => observer.disconnect();
  }, []);
  return { ref, scroller, top };
}
