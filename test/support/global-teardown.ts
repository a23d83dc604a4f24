export default async function globalTeardown(): Promise<void> {
  await (globalThis as { tearDown?: () => Promise<void> }).tearDown?.();
}
