import { createClient } from 'graphql-ws';
import WebSocket from 'ws';

export const EVENT = `sequence type payload createdAt toolCall {
  id name arguments status state result error { code message } isUnsure durationMs workspaceLabel receiptRefs
}`;

/** `ended` resolves to "complete", to an error's code, or to "cut" when the connection broke. */
export function streamEvents(url: string, token: string, runId: string, headers = {}) {
  const items = [];
  async function read() {
    const response = await fetch(`${url}/v1/runs/${runId}/events`, {
      headers: { authorization: `Bearer ${token}`, ...headers },
    });
    if (!response.ok) return (await response.json()).error.code;
    let unread = '';
    for await (const text of response.body.pipeThrough(new TextDecoderStream())) {
      const frames = (unread + text).split('\n\n');
      unread = frames.pop();
      for (const frame of frames.filter((each) => !each.startsWith(':'))) {
        const data = JSON.parse(frame.slice(frame.indexOf('\ndata: ') + 7));
        if (frame.startsWith('event: error\n')) return data.error.code;
        if (!frame.startsWith(`id: ${data.sequence}\nevent: ${data.type}\n`)) return frame;
        items.push(data);
      }
    }
    return 'complete';
  }
  return { items, ended: read().catch(() => 'cut') };
}

/** One operation on a socket of its own. `ended` also resolves to the code that closed the socket. */
export function overSocket(url: string, token: string, query: string, path = '/graphql') {
  const client = createClient({
    url: url.replace('http', 'ws') + path,
    webSocketImpl: WebSocket,
    connectionParams: { authorization: `Bearer ${token}` },
    retryAttempts: 0,
  });
  const items = [];
  async function read() {
    for await (const { data, errors } of client.iterate({ query })) {
      if (errors) return errors[0].extensions.code;
      items.push(Object.values(data)[0]);
    }
    return 'complete';
  }
  const ended = read().catch((error) => error[0]?.extensions.code ?? error.code);
  return { items, ended, close: () => void client.dispose() };
}

export function subscribeToEvents(url: string, token: string, runId: string, after = 0) {
  const query = `subscription { agentRunEvents(agentRunId: "${runId}", after: ${after}) { ${EVENT} } }`;
  return overSocket(url, token, query);
}
