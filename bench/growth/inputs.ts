import { peakRiseMegabytes } from '../meters/memory';
import { post } from '../post';
import type { Api } from '../system';
import { onApi, type Trial } from '../trial';
import type { Task } from '../world/task';
import type { Input } from './figures';
import { graphql } from './queries';

const REPEATS = 10;

const START = `mutation ($input: StartAgentRunInput!) { startAgentRun(input: $input) { __typename } }`;
const CHECK = `query ($input: PublishAgentInput!) { checkAgent(input: $input) { errors { message } } }`;

/** Each sends one input of `scale` times its usual size. Ten times is close to its limit. */
async function senders(trial: Trial, api: Api): Promise<Record<Input, (scale: number) => unknown>> {
  const { viewer } = await graphql(api, '{ viewer { organization { id } } }');
  const organizationId = viewer.organization.id;
  const run = async (shape: Partial<Task>, padding = '') => {
    const task = trial.world.newTask({ steps: 1, tool: 'lookup', resultBytes: 0, ...shape });
    const input = { organizationId, agentName: 'bench', message: JSON.stringify(task) + padding };
    await graphql(api, START, { input });
    await trial.allCompleted();
  };
  return {
    message: (scale) => run({}, ' '.repeat(100_000 * scale)),
    result: (scale) => run({ steps: 2, resultBytes: 100_000 * scale }),
    answer: (scale) => run({ pace: { pieces: 30 * scale, pieceBytes: 10_000, pauseMs: 0 } }),
    values(scale) {
      const variables = { unused: Array(12_000 * scale).fill({ key: 0 }) };
      const body = JSON.stringify({ query: '{ __typename }', variables });
      return post(`${api.url}/graphql`, body, { authorization: `Bearer ${api.token}` });
    },
    async agentFile(scale) {
      const input = { organizationId, source: agentWithTools(25 * scale) };
      const { errors } = (await graphql(api, CHECK, { input })).checkAgent;
      if (errors.length > 0) throw new Error(errors[0].message);
    },
  };
}

function agentWithTools(count: number): string {
  const parameters = { type: 'object', properties: { order: { type: 'string' } } };
  const tool = { type: 'http', url: 'https://shop.example/', description: 'Looks', parameters };
  const tools = Array.from({ length: count }, (_, index) => [`tool${index}`, tool]);
  return JSON.stringify({ name: 'large', tools: Object.fromEntries(tools) }, null, 2);
}

export const inputs = onApi(async (trial, api) => {
  const figures: Record<string, number> = {};
  for (const [name, send] of Object.entries(await senders(trial, api))) {
    const repeat = async (scale: number) => {
      for (let count = 0; count < REPEATS; count++) await send(scale);
    };
    await repeat(1);
    for (const [size, scale] of Object.entries({ Small: 1, Large: 10 })) {
      const before = trial.cpuMs();
      const rise = await peakRiseMegabytes(trial.deployment.pids(), () => repeat(scale));
      figures[`${name}Cpu${size}`] = (trial.cpuMs() - before) / REPEATS;
      figures[`${name}Megabytes${size}`] = rise;
    }
  }
  return figures;
});
