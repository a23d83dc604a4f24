import { isFinished, Refusal } from '@holdpoint/core';
import type { RunEntity } from '@holdpoint/database';
import { Body, Controller, Get, Header, Param, Post, Req, Res } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { Requires } from '../access/requires';
import { parseRequest } from '../errors/parse-request';
import { type Dialect, sendEventStream } from '../events/sse';
import { Operation } from '../openapi/operation';
import { ChatAnswers } from './chat-answers';
import { ChatHistory, ChatPath, ChatRequest, ShownAnswer, UserMessage } from './chat-shapes';
import { ChatTurns } from './chat-turns';

/** An answer may end between a page's request for the messages and its request for the stream. */
const JUST_ENDED_MS = 30_000;

const UI_MESSAGE_STREAM: Dialect = {
  headers: { 'x-vercel-ai-ui-message-stream': 'v1' },
  failure: ({ message }) => ({ data: { type: 'error', errorText: message } }),
  ending: 'data: [DONE]\n\n',
};

/** The routes that the AI SDK's `useChat` expects. */
@Controller('v1/agents/:name/chat')
export class ChatController {
  constructor(
    private readonly turns: ChatTurns,
    private readonly answers: ChatAnswers,
  ) {}

  @Post()
  @Operation({
    id: 'postChat',
    summary: "Send a message or approval responses, and read the AI SDK's UI message stream",
    body: ChatRequest,
    response: 'stream',
  })
  @Requires('agent:run:create')
  async post(
    @Res() reply: FastifyReply,
    @Param('name') name: string,
    @Body() request: ChatRequest,
  ): Promise<void> {
    const { actor } = reply.request;
    const chat = { name, id: request.id };
    const message = findTargetMessage(request);
    if (message?.role === 'assistant') {
      const shown = parseRequest(ShownAnswer, message);
      return this.stream(reply, await this.turns.decide(actor, chat, shown), shown);
    }
    if (message?.role !== 'user') {
      throw new Refusal('INVALID', 'The last message must have the role "user" or "assistant".');
    }
    const action = request.trigger === 'regenerate-message' ? 'regenerate' : 'send';
    return this.stream(
      reply,
      await this.turns[action](actor, chat, parseRequest(UserMessage, message)),
    );
  }

  @Get(':id')
  @Operation({
    id: 'getChat',
    summary: "A chat's messages, as the AI SDK's UI messages",
    response: ChatHistory,
  })
  @Header('cache-control', 'no-store')
  @Requires('agent:run:get')
  async history(@Req() { actor }: FastifyRequest, @Param() path: unknown): Promise<object> {
    const chat = parseRequest(ChatPath, path);
    const runs = await this.turns.list(actor, chat);
    return { id: chat.id, messages: await this.answers.listMessages(actor, runs) };
  }

  @Get(':id/stream')
  @Operation({
    id: 'resumeChat',
    summary: 'The answer in progress, from its start',
    response: 'stream',
    noContent: 'No answer is in progress',
  })
  @Requires('agent:run:get')
  async resume(@Res() reply: FastifyReply, @Param() path: unknown): Promise<void> {
    const runs = await this.turns.list(reply.request.actor, parseRequest(ChatPath, path));
    const run = runs.find(({ status }) => !isFinished(status)) ?? runs.slice(-1).find(hasJustEnded);
    if (run) await this.stream(reply, run);
    else await reply.code(204).header('cache-control', 'no-store').send();
  }

  private stream(reply: FastifyReply, run: RunEntity, shown?: ShownAnswer): Promise<void> {
    const { answers } = this;
    async function* streamFrames(signal: AbortSignal) {
      for await (const data of answers.stream(reply.request.actor, run.id, signal, shown))
        yield { data };
    }
    return sendEventStream(reply, streamFrames, UI_MESSAGE_STREAM);
  }
}

/** A response to an approval names its message, which need not be the last. */
function findTargetMessage({ messages, messageId }: ChatRequest) {
  return (
    messages.find(({ id, role }) => id === messageId && role === 'assistant') ?? messages.at(-1)
  );
}

function hasJustEnded({ finishedAt, erasedAt }: RunEntity): boolean {
  return !erasedAt && Date.now() - (finishedAt?.getTime() ?? 0) < JUST_ENDED_MS;
}
