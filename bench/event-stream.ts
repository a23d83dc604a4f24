import { get, type IncomingMessage } from 'node:http';
import { createParser } from 'eventsource-parser';
import type { Api } from './system';

/** Resolves with the headers, and reads nothing. It never reconnects, so a dropped stream shows. */
export function openEvents({ url, token }: Api, runId: string): Promise<IncomingMessage> {
  return new Promise((resolve, reject) => {
    const options = { agent: false, headers: { authorization: `Bearer ${token}` } };
    get(`${url}/v1/runs/${runId}/events`, options, (response) => {
      if (response.statusCode === 200) resolve(response);
      else reject(new Error(`The events of a run were refused with ${response.statusCode}.`));
    }).on('error', reject);
  });
}

/** Reads to the end, and fails unless the stream told of a completed run with no gap. */
export async function readEvents(stream: IncomingMessage, onType?: (type?: string) => void) {
  let count = 0;
  let lastType: string | undefined;
  const parser = createParser({
    onEvent({ id, event, data }) {
      if (Number(id) !== ++count) throw new Error(`Event ${id} came in place of ${count}.`);
      if (event === 'response_failed') throw new Error(`A run failed: ${data}`);
      lastType = event;
      onType?.(event);
    },
  });
  for await (const text of stream.setEncoding('utf8')) parser.feed(text);
  if (lastType !== 'response_completed') throw new Error(`A stream ended with ${lastType}.`);
}
