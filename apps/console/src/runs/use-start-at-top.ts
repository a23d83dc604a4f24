import { useLayoutEffect } from 'react';
import { useLocation } from 'react-router';

/** The shell's `main` scrolls and outlives a navigation, so it would keep the last page's position. */
export function useStartAtTop(): void {
  const { pathname, search } = useLocation();
  useLayoutEffect(() => {
    document.querySelector('main')?.scrollTo(0, 0);
  }, [pathname, search]);
}
