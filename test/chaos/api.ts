import { setTimeout as sleep } from 'node:timers/promises';
import type { Member, Stack } from '../support/stack';

const ANSWER_MS = 3000;
export const PAUSE_MS = 200;

export type Answer =
  | { kind: 'accepted'; data: ReturnType<typeof JSON.parse> }
  | { kind: 'refused'; code: string }
  /** The change may or may not have been made. */
  | { kind: 'unknown' };

export type Api = ReturnType<typeof balancedApi>;

/** Sends each request to the next API in turn, as a load balancer would. */
export function balancedApi(stack: Stack) {
  /** Errors that no outage explains. */
  const surprises: string[] = [];
  let requests = 0;

  async function send(member: Member, query: string, variables: object): Promise<Answer> {
    const api = stack.apis[requests++ % stack.apis.length];
    const body = await fetch(`${api?.url}/graphql`, {
      method: 'POST',
      headers: { authorization: `Bearer ${member.token}`, 'content-type': 'application/json' },
      body: JSON.stringify({ query, variables }),
      signal: AbortSignal.timeout(ANSWER_MS),
    })
      .then(async (response) => JSON.parse(await response.text()))
      .catch(() => ({}));
    if (body.data && !body.errors) return { kind: 'accepted', data: Object.values(body.data)[0] };
    const code = body.errors?.[0].extensions?.code ?? 'UNAVAILABLE';
    if (code === 'CONFLICT') return { kind: 'refused', code };
    if (code !== 'UNAVAILABLE') surprises.push(`${code}: ${body.errors[0].message}`);
    return { kind: 'unknown' };
  }

  return {
    surprises,
    send,
    /** For a request that is safe to repeat. Undefined once it is refused, or the time is up. */
    async insist(member: Member, query: string, variables: object, signal: AbortSignal) {
      while (!signal.aborted) {
        const answer = await send(member, query, variables);
        if (answer.kind !== 'unknown') return answer.kind === 'accepted' ? answer.data : undefined;
        await sleep(PAUSE_MS);
      }
    },
  };
}

export const mutation = (name: string, input: string) =>
  `mutation ($input: ${input}!) { ${name}(input: $input) { agentRun { id conversationId } } }`;
