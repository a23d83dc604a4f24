import { useLayoutEffect, useRef } from 'react';
import { useLocation } from 'react-router';

/** For an element that scrolls and outlives a navigation, and so would keep the last page's position. */
export function useStartAtTop() {
  const scroller = useRef<HTMLElement>(null);
  const { pathname, search } = useLocation();
  useLayoutEffect(() => {
    scroller.current?.scrollTo(0, 0);
  }, [pathname, search]);
  return scroller;
}
