import { HoldpointError, type ErrorCode } from '@holdpoint/client';
import { stdout } from '../output/channel';
import { describeError } from '../output/error-view';
import { bold, dim, toLines, type Line } from '../output/line';
import { count } from '../output/quantities';
import { formatAnswer } from '../output/run-view';
import { suggestWith } from '../output/suggestion';
import { type Conversation, openConversation } from './conversation';
import type { ChatOptions, Refuse } from './options';
import { openChatIo, type ChatIo } from './chat-io';
import type { Outcome } from './turn';
import { connectToServer, type ServerConnection } from './server-connection';

const EXIT_CODES: Record<Outcome, number> = {
  completed: 0,
  failed: 1,
  cancelled: 1,
  waiting: 3,
  running: 3,
};
const KEYS = 'Alt-Enter adds a line, Ctrl-C cancels a turn, Ctrl-D leaves.';
const FAREWELLS = ['/exit', '/quit'];
/** Refusals of one message, after which a person can send another. */
const PASSING: ErrorCode[] = ['INVALID', 'CONFLICT', 'RATE_LIMITED', 'UNAVAILABLE'];

/** Resolves to the exit code, once everything that it started has stopped. */
export async function runChat(options: ChatOptions, refuse: Refuse): Promise<number> {
  const io = openChatIo(options);
  const { input, transcript, controls } = io;
  let connection: ServerConnection | undefined;
  let conversation: Conversation | undefined;
  try {
    connection = await enter(options, io);
    connection.client.catch((error: unknown) => controls.fail(error));
    conversation = await openConversation(connection, io, options, refuse);
    const outcome = conversation && (await runChatMode(conversation, io, options));
    if (controls.failure) throw controls.failure;
    if (outcome === 'waiting' || outcome === 'running') reportUnread(io);
    return outcome ? EXIT_CODES[outcome] : 0;
  } catch (error) {
    if (controls.failure || !controls.closed.aborted) throw controls.failure ?? error;
    return input.isAttended ? 0 : EXIT_CODES.cancelled;
  } finally {
    controls.close();
    transcript.print(
      connection && conversation?.id ? [formatResumeHint(connection, conversation.id)] : [],
    );
    input.close();
    transcript.wait('Stopping the server. Calls under way may finish first.');
    await connection?.leave?.();
    transcript.print([]);
  }
}

async function enter(options: ChatOptions, { input }: ChatIo): Promise<ServerConnection> {
  if (options.path === undefined) return connectToServer(options);
  const { connectLocally } = await import('./local/local-connection.js');
  return connectLocally(options.path, options, (progress) => input.announce([dim(progress)]));
}

async function runChatMode(conversation: Conversation, io: ChatIo, { prompt }: ChatOptions) {
  if (io.input.isAttended) io.transcript.print([[bold(conversation.agentName), dim(`  ${KEYS}`)]]);
  const earlier = conversation.id === undefined ? undefined : await conversation.catchUp();
  if (earlier === 'waiting' || earlier === 'running') {
    if (prompt !== undefined) io.transcript.print([['Your message was not sent.']]);
    return earlier;
  }
  return prompt === undefined ? runChatLoop(conversation, io) : answerOnce(conversation, prompt);
}

async function answerOnce(conversation: Conversation, message: string): Promise<Outcome> {
  const outcome = await conversation.send(message);
  if (outcome === 'completed')
    stdout.print(toLines(formatAnswer(await conversation.getLatestRun())));
  return outcome;
}

/** A person has seen each failure. A script learns of one from the exit code. */
async function runChatLoop(conversation: Conversation, io: ChatIo): Promise<Outcome> {
  const { input, transcript, controls } = io;
  let overall: Outcome = 'completed';
  while (!controls.closed.aborted) {
    if (input.isAttended) transcript.print([[]]);
    const message = await input.readMessage(controls.closed);
    if (message === undefined || FAREWELLS.includes(message.trim())) break;
    if (message.trim() === '') continue;

    const outcome = await conversation.send(message).catch((error: unknown) => {
      if (!(error instanceof HoldpointError && PASSING.includes(error.code))) throw error;
      transcript.print(describeError(error));
      return 'failed' as const;
    });
    if (outcome === 'waiting' || outcome === 'running') return outcome;
    if (outcome === 'failed' && !input.isAttended) overall = outcome;
  }
  return overall;
}

function reportUnread({ input, transcript }: ChatIo): void {
  const unread = input.dropUnread?.();
  if (unread) transcript.print([[`Stopped with ${count(unread, 'line')} of input left unread.`]]);
}

function formatResumeHint({ address }: ServerConnection, id: string): Line {
  return [dim('Go on with '), suggestWith([])('chat', ...address, '--resume', id)];
}
