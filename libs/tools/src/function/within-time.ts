/** The work's result, or that of `instead` once the time is up. The work itself goes on. */
export function withinTime<T>(work: Promise<T>, timeoutMs: number, instead: () => T): Promise<T> {
  let timer: NodeJS.Timeout;
  const timeUp = new Promise((resolve) => (timer = setTimeout(resolve, timeoutMs)));
  return Promise.race([work, timeUp.then(instead)]).finally(() => clearTimeout(timer));
}
