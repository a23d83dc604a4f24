import { Ajv } from 'ajv';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { memoryFiles } from '../../../test/support/memory-files';
import { loadAgents } from './load-agents';
import { editorSchema } from './schema/editor-schema';

const read = (path: string) => readFileSync(join(__dirname, '../../..', path), 'utf8');
const published = JSON.parse(read('schemas/agent.schema.json'));
const fitsSchema = new Ajv({ strict: false }).compile(published);

test('the schema for editors is up to date (npm run schema)', () => {
  expect(published).toEqual(editorSchema());
});

test.each([
  'name: a\npromt: x',
  'name: a\ntools: { t: { type: human, aproval: required } }',
  'name: a\ntools: { t: { type: agent, agent: { tools: { u: { type: agent, promt: x } } } } }',
])('the schema for editors marks the slip in %j', (text) => {
  expect(fitsSchema(parse(text))).toBe(false);
});

test.each(['reference/agent-files', 'guides/models', 'guides/tools', 'guides/typescript'])(
  'the agents in docs/%s.md load, and fit the schema for editors',
  (page) => {
    const blocks = [...read(`docs/${page}.md`).matchAll(/```yaml\n(.*?)```/gs)].map(
      ([, text = '']) => text,
    );
    // An excerpt shows some of an agent's keys, and lacks only the name.
    const agents = blocks
      .filter((text) => /^(name|executor|tools|hooks):/m.test(text))
      .map((text) => (/^name:/m.test(text) ? text : `name: excerpt\n${text}`));
    // A block that starts with a file's name, such as backends.yaml, lies beside each agent.
    const beside = blocks.flatMap((text) => {
      const name = /^# \S*?([\w.]*(?:backends|demo)\.yaml)/.exec(text)?.[1];
      return name ? [[`/a/${name}`, text]] : [];
    });

    expect(agents).not.toEqual([]);
    for (const text of agents) {
      const file = `/a/${parse(text).name}.yaml`;
      const loaded = loadAgents(
        [file],
        memoryFiles({ ...Object.fromEntries(beside), [file]: text }),
      );
      expect(loaded).toMatchObject({ errors: [], agents: [{}] });
      expect(fitsSchema(parse(text)) || fitsSchema.errors).toBe(true);
    }
  },
);
