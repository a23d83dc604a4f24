import { HoldpointError, type Run } from '@holdpoint/client';
import { describeError } from '../output/error-view';
import { dim } from '../output/line';
import { count } from '../output/quantities';
import { describeLeftOutTurns } from '../output/run-view';
import type { ChatIo } from './chat-io';
import { Turn, type Outcome } from './turn';
import type { ServerConnection } from './server-connection';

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
