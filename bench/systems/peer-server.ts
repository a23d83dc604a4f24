import { serveOnLoopback } from '../../test/support/loopback-server';

export type Handlers = Record<string, (input: never) => unknown>;

/** The peers are libraries. This is the least that lets a client reach the process they run in. */
export async function serveAsPeer(handlers: Handlers): Promise<void> {
  const { url } = await serveOnLoopback(async (request, body, response) => {
    const handle = handlers[String(request.url).slice(1)];
    if (!handle) throw new Error(`Nothing serves ${request.url}.`);
    response.end(JSON.stringify((await handle(JSON.parse(body) as never)) ?? null));
  });
  process.send?.(url);
}
