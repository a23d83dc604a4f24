import { MemoryRun, scriptedAgent } from '../../../../test/support/memory-run';
import { buildToolNames } from './tool-names';

const definitions = [
  { type: 'mcp', name: 'a' },
  { type: 'mcp', name: 'a__b' },
  { type: 'http', name: 'a__own' },
];
const nameOf = (server, tool) => buildToolNames(server, tool, definitions).name;

it("never gives a tool the name of another server's, or of the agent's own", () => {
  expect(nameOf('a__b', 'c')).toBe('a__b__c');
  expect(nameOf('a', 'b__c')).not.toBe('a__b__c');
  expect(nameOf('a', 'own')).not.toBe('a__own');
});

it("lets no tool pass for another by taking that one's altered name", () => {
  const altered = nameOf('a', 'files.read');
  expect(nameOf('a', altered.slice('a__'.length))).not.toBe(altered);
});

it.each(['a__files.delete', '*.delete', '*_delete'])(
  'holds a tool whose name was altered, by the rule %s',
  async (glob) => {
    const { name, aliases } = buildToolNames('a', 'files.delete', definitions);
    const agent = scriptedAgent([[{ id: 'c', name, arguments: '{}' }]], { [name]: {} });
    const tools = agent.tools().map((tool) => ({ ...tool, aliases }));
    const rules = [{ on: 'tool_call', tools: [glob], action: 'ask' }];
    const run = new MemoryRun({ ...agent, rules, tools: () => tools });
    await run.activate();
    expect(run.holds).toMatchObject([{ toolName: name }]);
  },
);
