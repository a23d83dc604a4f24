import { loadUploadedAgent } from './upload';
import { redactCredentials } from './redact-credentials';

const shown = (source: string) => redactCredentials({ source, files: {} }).source;

test.each([
  ['a key', 'executor: { auth: { api_key: s3cret } }'],
  ['a header', 'tools: { a: { headers: { Authorization: "Bearer s3cret ${X}" } } }'],
  ['a block', 'tools:\n  a:\n    headers:\n      X-Key: >-\n        s3cret\n    method: GET'],
  ['an alias', 'interaction: &k s3cret\ntools: { a: { headers: { X-Key: *k } } }'],
  ['a merge', 'interaction: &h { X-Key: s3cret }\ntools: { a: { headers: { <<: *h } } }'],
  ['a tool named like a schema', 'tools: { output: { headers: { X-Key: s3cret } } }'],
  ['a password', 'tools: { a: { url: "https://me:s3cret@shop.example/a" } }'],
  ['a query', 'tools: { a: { url: "https://shop.example/a?id={{args.id}}&key=s3cret" } }'],
  ['JSON', '{"tools":{"a":{"headers":{"X-Key":"s3cret"}}}}'],
])('a credential is withheld in %s', (_, source) => {
  expect(shown(source)).not.toContain('s3cret');
  expect(shown(source)).toContain('<withheld>');
});

test("a credential is withheld in a sub-agent's and an MCP server's file", () => {
  const text = 'headers: { X-Key: s3cret }';
  const files = { 'tools/mcp/a.yaml': text, 'agents/b/tools/mcp/c.yaml': text };
  expect(JSON.stringify(redactCredentials({ source: '', files }))).not.toContain('s3cret');
});

test.each(['tools/shop.yaml', 'agents/helper.json', 'agent/b/config.yaml'])(
  'a credential is withheld in %s, which the loader ignores',
  (path) => {
    const files = { [path]: '{"main":{"auth":{"api_key":"s3cret"}}}' };
    expect(redactCredentials({ source: '', files }).files[path]).not.toContain('s3cret');
  },
);

test.each([
  ['is not valid', 'api_key s3cret: ['],
  ['is nested without end', `s3cret: ${'['.repeat(500_000)}`],
])('an ignored file that %s is withheld whole', (_, text) => {
  const { files } = redactCredentials({ source: '', files: { 'tools/shop.yaml': text } });
  expect(files['tools/shop.yaml']).toBe('<withheld>');
});

test('among thousands of aliases, each leads to the last anchor before it', () => {
  const aliases = `[${'*k, '.repeat(10_000)}]`;
  const source = `a: &k open\nb: ${aliases}\nc: &k s3cret\nheaders: ${aliases}\nd: &k later`;
  expect(shown(source)).toBe(source.replace('s3cret', '"<withheld>"'));
});

test("a demo script and a skill's data come back as typed", () => {
  const text = 'url: https://shop.example/?page=2';
  const files = { 'demo.yaml': text, 'agents/b/skills/c/pages.yaml': text };
  expect(redactCredentials({ source: '', files }).files).toEqual(files);
});

test('references, comments and schemas come back as typed', () => {
  const source = `# Ours
tools:
  headers:
    url: https://shop.example/{{args.id}}?key=\${KEY}
    headers: { Authorization: 'Bearer \${TOKEN}' }
    parameters: { properties: { headers: { type: string } } }
`;
  expect(shown(source)).toBe(source);
});

test('a file with a withheld value is refused at that line', () => {
  const source = shown(`name: a
tools:
  read:
    type: http
    headers:
      X-Key: |-
        s3cret
    url: https://shop.example
`);
  expect(loadUploadedAgent({ source }, 'org').errors).toEqual([
    { file: 'config.yaml', line: 6, message: expect.stringContaining('replace <withheld>') },
  ]);
});
