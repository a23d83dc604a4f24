import { namesOf } from './tool-names';

const definitions = [
  { type: 'mcp', name: 'a' },
  { type: 'mcp', name: 'a__b' },
  { type: 'http', name: 'a__own' },
];
const nameOf = (server, tool) => namesOf(server, tool, definitions).name;

it("never gives a tool the name of another server's, or of the agent's own", () => {
  expect(nameOf('a__b', 'c')).toBe('a__b__c');
  expect(nameOf('a', 'b__c')).not.toBe('a__b__c');
  expect(nameOf('a', 'own')).not.toBe('a__own');
});

it("lets no tool pass for another by taking that one's altered name", () => {
  const altered = nameOf('a', 'files.read');
  expect(nameOf('a', altered.slice('a__'.length))).not.toBe(altered);
});
