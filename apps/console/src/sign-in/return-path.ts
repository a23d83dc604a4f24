/** Anybody can write `next` into a link, so it leads only to this site. */
export function returnPath(next: string | null): string {
  const url = URL.canParse(next ?? '/', location.origin) && new URL(next ?? '/', location.origin);
  // A path that starts with two slashes would be read as another host.
  if (!url || url.origin !== location.origin || !/^\/(?!\/)/.test(url.pathname)) return '/';
  return url.pathname + url.search + url.hash;
}
