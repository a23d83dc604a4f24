import { HoldpointClient } from './client';

const frame = (sequence: number, type = 'text_delta') =>
  `id: ${sequence}\nevent: ${type}\ndata: ${JSON.stringify({ sequence, type })}\n\n`;
const refusal = (code: string) =>
  `event: error\ndata: ${JSON.stringify({ error: { code, message: 'No.' } })}\n\n`;

/** Each connection sends its text, then breaks, falls silent or ends. */
function follow(...connections: [string, 'break' | 'silence' | 'end'][]) {
  const resumedAfter: (string | undefined)[] = [];
  const sequences: number[] = [];
  const client = new HoldpointClient({
    url: 'http://holdpoint.example',
    token: 'token',
    silenceMs: 20,
    fetch(_url, { method, headers, signal }) {
      if (method === 'POST') {
        return Promise.resolve(Response.json({ data: { node: { id: 'r', finishedAt: null } } }));
      }
      const [text, then] = connections[resumedAfter.length] ?? [refusal('INVALID'), 'end'];
      resumedAfter.push(headers['last-event-id']);
      const body = new ReadableStream<Uint8Array>({
        start: (stream) => stream.enqueue(new TextEncoder().encode(text)),
        pull(stream) {
          if (then === 'end') stream.close();
          else if (then === 'break') stream.error(new Error('reset'));
          else signal.addEventListener('abort', () => stream.error(signal.reason));
        },
      });
      return Promise.resolve(new Response(body));
    },
  });
  const ended = (async () => {
    for await (const { sequence } of client.events('r')) sequences.push(sequence);
  })();
  return { resumedAfter, sequences, ended };
}

it('events resume after the last whole one, across a break, silence, an outage and an early end', async () => {
  const { resumedAfter, sequences, ended } = follow(
    [frame(1) + frame(2).slice(0, -5), 'break'],
    [frame(2), 'silence'],
    [refusal('UNAVAILABLE'), 'end'],
    [frame(3), 'end'],
    [frame(4, 'response_failed') + frame(5, 'run_resumed') + frame(6, 'response_completed'), 'end'],
  );
  await ended;
  expect(resumedAfter).toEqual([undefined, '1', '2', '2', '3']);
  expect(sequences).toEqual([1, 2, 3, 4, 5, 6]);
});

it('a refusal in mid-stream is thrown after the events before it', async () => {
  const { sequences, ended } = follow([frame(1) + refusal('UNAUTHENTICATED'), 'end']);
  await expect(ended).rejects.toMatchObject({ code: 'UNAUTHENTICATED' });
  expect(sequences).toEqual([1]);
});
