import { runCooperatively } from './pacing';

const PIECE_MS = 25;

function* costly(pieces: number, log: string[]) {
  for (let count = 0; count < pieces; count++) {
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, PIECE_MS);
    log.push('piece');
    setImmediate(() => log.push('other work'));
    yield;
  }
  return 'decided';
}

test('other work comes between any two costly pieces, whichever runs they belong to', async () => {
  const log = [];
  const { signal } = new AbortController();
  const decisions = await Promise.all(
    [1, 2, 3].map((pieces) => runCooperatively(costly(pieces, log), signal)),
  );
  expect(decisions).toEqual(['decided', 'decided', 'decided']);
  expect(log.join()).not.toContain('piece,piece');
});

test('a stop ends a costly decision, and lets a quick one finish', async () => {
  expect(await runCooperatively(costly(1000, []), AbortSignal.abort())).toBeUndefined();
  expect(await runCooperatively(costly(0, []), AbortSignal.abort())).toBe('decided');
});
