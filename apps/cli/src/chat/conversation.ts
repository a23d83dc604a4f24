import { HoldpointError, type Run } from '@holdpoint/client';
import { describeError } from '../output/error-view';
import { dim, bold, toExcerpt, indentLines, formatTable } from '../output/line';
import { count } from '../output/quantities';
import { describeLeftOutTurns } from '../output/run-view';
import type { ChatIo } from './chat-io';
import type { ChatOptions, Refuse } from './options';
import type { ServerConnection } from './server-connection';
import { Turn, type Outcome } from './turn';

const RECALLED_TURNS = 5;

/** One conversation with one agent. The server creates it with the first message. */
export class Conversation {
  #latestRunId: string | undefined;
  #hasToldOfSwitch = false;

  constructor(
    private readonly connection: ServerConnection,
    private readonly io: ChatIo,
    readonly agentName: string,
    public id?: string,
  ) {}

  /** Shows a person the latest turns again, and follows one that is unfinished. */
  async catchUp(): Promise<Outcome | undefined> {
    const { input, transcript, controls } = this.io;
    transcript.wait('Reading the earlier turns');
    const { latest, hasEarlier } = await this.#latestTurns();
    const runs = latest.filter(({ finishedAt }) => input.isAttended || !finishedAt).reverse();
    if (input.isAttended && hasEarlier) {
      transcript.print([[dim(`Only the last ${count(latest.length, 'turn')} are shown.`)]]);
    }
    let outcome: Outcome | undefined;
    for (const run of runs) {
      if (controls.closed.aborted) break;
      transcript.recall(run.message);
      outcome = await this.#follow(Promise.resolve(run));
      // The messages behind it cannot start.
      if (outcome === 'waiting') break;
    }
    return outcome;
  }

  async send(message: string): Promise<Outcome> {
    const { transcript, controls } = this.io;
    transcript.wait('Starting the server');
    const client = await controls.raceWithClose(this.connection.client);
    transcript.wait('Sending');
    const { agentName, id: conversationId, connection } = this;
    const starting = client.startRun({
      agentName,
      message,
      conversationId,
      backend: connection.backend,
    });
    return this.#follow(starting.then((run) => this.#adopt(run)));
  }

  async getLatestRun(): Promise<Run> {
    return (await this.connection.client).getRun(this.#latestRunId ?? '');
  }

  /** Newest first, and back past all waiting messages to the turn that they are behind. */
  async #latestTurns() {
    const client = await this.connection.client;
    const filter = { conversationId: this.id };
    let page = await client.listRuns(filter, { first: RECALLED_TURNS });
    const latest = [...page.items];
    while (page.nextCursor && latest.every(({ isWaiting }) => isWaiting)) {
      page = await client.listRuns(filter, { first: RECALLED_TURNS, after: page.nextCursor });
      latest.push(...page.items);
    }
    return { latest, hasEarlier: Boolean(page.nextCursor) };
  }

  #adopt(run: Run): Run {
    this.id = run.conversationId;
    this.connection.remember?.(run.conversationId);
    if (!this.#hasToldOfSwitch) this.io.transcript.print(describeLeftOutTurns(run));
    this.#hasToldOfSwitch ||= run.turnsLeftOut > 0;
    return run;
  }

  /** Takes a run that is still starting, so that an early Ctrl-C cancels it too. */
  #follow(starting: Promise<{ id: string }>): Promise<Outcome> {
    const { controls } = this.io;
    return controls.runDuringTurn(
      () => void this.#cancel(starting),
      async () => {
        const { id } = await controls.raceWithClose(starting);
        this.#latestRunId = id;
        return new Turn(await this.connection.client, id, this.io).follow();
      },
    );
  }

  async #cancel(starting: Promise<{ id: string }>): Promise<void> {
    const run = await starting.catch(() => undefined);
    try {
      if (run) await (await this.connection.client).cancelRun(run.id);
    } catch (error) {
      const hadEnded = error instanceof HoldpointError && error.code === 'CONFLICT';
      if (!hadEnded) this.io.transcript.print(describeError(error));
    }
  }
}

/** The earlier conversation that the options name, or else a new one. */
export async function openConversation(
  connection: ServerConnection,
  io: ChatIo,
  options: ChatOptions,
  refuse: Refuse,
): Promise<Conversation | undefined> {
  if (options.continue || options.resume !== undefined) {
    // A line of its own, since a terminal without colours shows no spinner.
    if (options.path !== undefined && io.input.isAttended) {
      io.transcript.print([[dim('Starting the server to open the conversation…')]]);
    }
    io.transcript.wait('Opening the conversation');
    const earlier = await io.controls.raceWithClose(findEarlier(connection, options));
    if (earlier && earlier.agentName !== (options.agent ?? earlier.agentName)) {
      refuse('that conversation is with another agent. Leave out --agent.');
    }
    if (earlier) return new Conversation(connection, io, earlier.agentName, earlier.id);
    io.transcript.print([[dim('There is no conversation to continue, so this is a new one.')]]);
  }
  const agentName = await chooseAgent(connection, options.agent, io, refuse);
  return agentName === undefined ? undefined : new Conversation(connection, io, agentName);
}

async function findEarlier(connection: ServerConnection, { resume, agent }: ChatOptions) {
  const client = await connection.client;
  if (resume !== undefined) return client.getConversation(resume);
  const { items } = await client.listConversations(
    { agentName: agent, mine: true },
    { first: 100 },
  );
  return items.sort((one, other) => other.updatedAt.localeCompare(one.updatedAt))[0];
}

/** The one that was named, the only one, or the one picked from a list. */
async function chooseAgent(
  connection: ServerConnection,
  named: string | undefined,
  { input, transcript, controls }: ChatIo,
  refuse: Refuse,
): Promise<string | undefined> {
  const agents = await connection.agents();
  const names = agents.map(({ name }) => name);
  if (names.length === 0) throw new Error('There is no agent to talk to.');
  const known = `The agents are: ${names.join(', ')}.`;
  if (named !== undefined) {
    if (names.includes(named)) return named;
    throw new Error(`There is no agent ${JSON.stringify(named)}. ${known}`);
  }
  if (names.length === 1) return names[0];
  if (!input.isAttended) refuse(`choose an agent with --agent. ${known}`);

  const rows = agents.map(({ name, description }, index) => [
    dim(String(index + 1)),
    bold(name),
    toExcerpt(description ?? '', 60),
  ]);
  transcript.print(indentLines(formatTable(rows)));
  for (;;) {
    const reply = await input.readReply('Which agent (number or name)?', controls.closed);
    if (reply === undefined) return undefined;
    const name = names.find((each) => each === reply.trim()) ?? names[Number(reply) - 1];
    if (name) return name;
  }
}
