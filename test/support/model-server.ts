import type { IncomingHttpHeaders, ServerResponse } from 'node:http';
import { type RawReply, sendReply, serveOnLoopback } from './loopback-server';
import { openAiChatWire } from './openai-chat-wire';

/** Where a conversation stands, whichever API carried it. */
interface Turn {
  instructions: string;
  /** The latest one. */
  userMessage: string;
  /** How many answers the model has given since that message: 0 at first. */
  step: number;
  /** The tool results since that message, in order. */
  results: string[];
}

type Body = ReturnType<typeof JSON.parse>;

export interface ModelServerRequest extends Turn {
  body: Body;
  raw: string;
  headers: IncomingHttpHeaders;
  /** Whether the client went away before the answer's end. */
  abandoned: boolean;
}

export interface ScriptedAnswer {
  /** A list is sent as one delta for each item. */
  text?: string | string[];
  reasoning?: string | string[];
  /** Arguments that are a string are sent as they are. Ids are new on each server unless given. */
  calls?: { id?: string; name: string; arguments?: unknown }[];
  /** 10 in and 5 out, unless given. */
  usage?: { inputTokens: number; outputTokens: number };
  finishReason?: string;
  /** Sends the content, then holds back the ending until this settles. */
  stall?: Promise<unknown>;
  /** Sends the content, then breaks the connection or ends the response in place of the ending. */
  cut?: 'break' | 'end';
}

export type ModelReply = ScriptedAnswer | RawReply;
export type ModelScript = (request: ModelServerRequest) => ModelReply | Promise<ModelReply>;

/** One provider's API. */
export interface Wire {
  path: string;
  read(body: Body): Turn;
  /** Why the provider would refuse this history. */
  objection(body: Body): string | undefined;
  refusal(message: string): unknown;
  content(answer: ScriptedAnswer, newId: () => string): string[];
  ending(answer: ScriptedAnswer): string[];
}

export interface ModelServer {
  /** For an executor's `base_url`. */
  baseUrl: string;
  requests: ModelServerRequest[];
  close(): Promise<void>;
}

const WIRES = [openAiChatWire];

/** A model that answers as the script says. `record: false` keeps a long benchmark's memory flat. */
export async function startModelServer(
  script: ModelScript,
  { record = true } = {},
): Promise<ModelServer> {
  const requests: ModelServerRequest[] = [];
  let callCount = 0;
  const newId = () => `call_${++callCount}`;

  async function stream(response: ServerResponse, wire: Wire, answer: ScriptedAnswer) {
    const content = wire.content(answer, newId).join('');
    const ending = wire.ending(answer).join('');
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    if (!answer.stall && !answer.cut) return void response.end(content + ending);
    await new Promise((sent) => response.write(content, sent));
    await answer.stall;
    if (answer.cut === 'break') response.destroy();
    else response.end(answer.cut ? '' : ending);
  }

  const server = await serveOnLoopback(async ({ url, headers }, raw, response) => {
    const wire = WIRES.find(({ path }) => path === url);
    if (!wire) return sendReply(response, { status: 404, body: 'Not found' });
    const body: Body = JSON.parse(raw);
    const request = { ...wire.read(body), body, raw, headers, abandoned: false };
    if (record) requests.push(request);
    response.on('close', () => (request.abandoned = !response.writableEnded));

    const objection = wire.objection(body);
    const reply = objection
      ? { status: 400, body: wire.refusal(objection) }
      : await script(request);
    return 'status' in reply ? sendReply(response, reply) : stream(response, wire, reply);
  });
  return { baseUrl: `${server.url}/v1`, requests, close: server.close };
}
