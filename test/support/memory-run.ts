import {
  activate,
  admitSubmission,
  decide,
  expireHolds,
  fold,
  Journal,
  pendingApprovalsOf,
  Redactor,
} from '@holdpoint/core';

const user = { id: 'user', email: 'member@example.com', role: 'MEMBER' as const, groups: [] };

class Crash extends Error {}

/** The core's loop on checkpoints kept in memory, as JSON, as a database would keep them. */
export class MemoryRun {
  readonly checkpoints: string[] = [];
  /** The worker dies just before, or just after, it commits the checkpoint with this number. */
  crash: { before?: number; after?: number } = {};
  holdsLease = true;
  now = 0;
  status;

  /** @param start What differs from the first turn of a conversation. */
  constructor(
    private readonly agent,
    start = {},
    private readonly earlier: MemoryRun[] = [],
  ) {
    this.add({
      type: 'started',
      user,
      conversationId: 'c',
      turn: earlier.length + 1,
      agent: { name: 'agent', version: '1' },
      message: 'Go',
      ...start,
    });
  }

  /** The conversation's next run. */
  nextTurn(agent, start = {}) {
    return new MemoryRun(agent, start, [...this.earlier, this]);
  }

  get entries() {
    return this.checkpoints.flatMap((json) => JSON.parse(json));
  }

  get state() {
    return fold(this.entries);
  }

  get holds() {
    return pendingApprovalsOf(this.state);
  }

  add(...entries) {
    this.checkpoints.push(JSON.stringify(entries));
  }

  decide(decisions, by = user, more = {}) {
    const { state, status, now } = this;
    const argumentParser = () => (text) => ({ kind: 'valid', arguments: JSON.parse(text) });
    const deciding = { state, now, organizationRules: [], argumentParser };
    const admitted = admitSubmission({ status, state }, { decisions, ...more }, by, now);
    this.add(...admitted.flatMap(({ hold, decision }) => decide(deciding, hold, decision, by)));
  }

  /** Lets time pass, and then sweeps. */
  wait(ms: number) {
    this.now += ms;
    this.add(...expireHolds(this.state, this.now));
  }

  /** One activation. Resolves to the status that it left, or to RUNNING after a crash. */
  async activate(stop = new AbortController()) {
    this.status = 'RUNNING';
    let head = this.checkpoints.length;
    let isDead = false;
    const journal = new Journal(this.state, {
      append: async (entries, _state, rest) => {
        if (head + 1 === this.crash.before) [isDead, this.crash] = [true, {}];
        if (isDead) throw new Crash();
        if (head < this.checkpoints.length) {
          head = this.checkpoints.length;
          return { kind: 'behind', entries: this.entries };
        }
        this.add(...entries);
        head += 1;
        this.status = rest?.status ?? 'RUNNING';
        isDead = head === this.crash.after;
        if (isDead) throw new Crash();
        return { kind: 'committed' };
      },
      appendLate: async (results) => this.add(...results),
      holdsLease: async () => this.holdsLease,
    });
    const run = { id: 'run', organizationId: 'organization', user, context: {} };
    const earlier = this.earlier.map(({ state }) => state);
    await activate({ run, agent: this.agent, earlier, now: () => this.now }, journal, stop).catch(
      (error) => {
        if (!(error instanceof Crash)) throw error;
      },
    );
    return this.status;
  }
}

/** An agent whose model asks for each step's calls in turn, and then answers. */
export function scriptedAgent(steps, tools, held: string[] = []) {
  const requests = [];
  const answer = async (request) => {
    requests.push(request);
    const calls = steps[request.messages.filter(({ role }) => role === 'assistant').length] ?? [];
    const usage = { inputTokens: 3, outputTokens: 2 };
    return {
      kind: 'answered',
      answer: { text: calls.length ? '' : 'Done', reasoning: '', calls, usage },
    };
  };
  return {
    prompt: '',
    promptAppendix: '',
    history: 'own',
    maxSteps: 50,
    maxTools: 64,
    hooks: [],
    redactor: new Redactor({ secrets: [], paths: [] }),
    requests,
    model: { retries: 0, answer },
    rules: [{ on: 'tool_call', tools: held, action: 'ask' }],
    tools: () =>
      Object.entries<object>(tools).map(([name, tool]) => ({
        kind: 'callable',
        name,
        effect: 'write',
        onDoubt: 'ask',
        parse: (text) => ({ kind: 'valid', arguments: JSON.parse(text) }),
        ...tool,
      })),
  };
}

/** An agent whose model gives what `reply` returns: an answer's text, or more of its fields. */
export function answeringAgent(reply, more = {}) {
  const agent = scriptedAgent([], {});
  agent.model.answer = async (request, stream) => {
    agent.requests.push(request);
    const given = await reply(request, stream);
    const usage = { inputTokens: 3, outputTokens: 2 };
    const fields = typeof given === 'string' ? { text: given } : given;
    return { kind: 'answered', answer: { text: '', reasoning: '', calls: [], usage, ...fields } };
  };
  return { ...agent, ...more };
}
