import { Agent, request } from 'node:http';
import { setTimeout as delay } from 'node:timers/promises';

/** Shorter than `Retry-After`, whose whole seconds would leave the system idle. */
const RATE_LIMITED_PAUSE_MS = 50;

const agent = new Agent({ keepAlive: true });

/**
 * The cheapest client that Node has, so that what is measured is not the client.
 * Filling a backlog outruns a token's rate limit, so a 429 is waited out.
 */
export function post(
  url: string,
  body: string,
  headers: Record<string, string> = {},
): Promise<string> {
  return new Promise<string>((resolve, reject) => {
    const options = {
      method: 'POST',
      agent,
      headers: { 'content-type': 'application/json', ...headers },
    };
    request(url, options, (response) => {
      let text = '';
      response.setEncoding('utf8').on('data', (chunk: string) => (text += chunk));
      response.on('error', reject).on('end', () => {
        if (response.statusCode === 200) resolve(text);
        else if (response.statusCode === 429)
          resolve(delay(RATE_LIMITED_PAUSE_MS).then(() => post(url, body, headers)));
        else reject(new Error(`${url} answered ${response.statusCode}: ${text}`));
      });
    })
      .on('error', reject)
      .end(body);
  });
}
