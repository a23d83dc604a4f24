import { toSlackMessage } from './slack-message';

const run = { id: 'r', agent: 'desk', context: {}, url: 'https://holdpoint.example.com/runs/r' };

function messageOn(text: string) {
  const hold = {
    id: 'h',
    kind: 'TOOL_CALL',
    tool: text,
    arguments: { text },
    reason: text,
    expiresAt: null,
  } as const;
  return toSlackMessage({ type: 'approval.requested', timestamp: '', data: { run, hold } });
}

const plainTexts = (text: string) =>
  messageOn(text).blocks.flatMap((block) =>
    block.text.type === 'plain_text' ? block.text.text : [],
  );

test.each([
  '<!channel>',
  '<@U024BE7LH>',
  '@here',
  '#general',
  '<https://evil.example|Decide>',
  'https://evil.example/pay',
  'evil.example',
  'mailto:someone',
  '\u202egnp',
])("a model's %j reaches Slack as text that can neither mention nor link", (text) => {
  for (const shown of plainTexts(text)) {
    expect(shown).not.toMatch(/[<>\u202e]|[@#]\w|:\/|\w[.:]\w/);
  }
  const { blocks, ...rest } = messageOn(text);
  expect(rest).toEqual({ text: 'Approval needed', unfurl_links: false, unfurl_media: false });
  expect(blocks.map((block) => block.text).filter(({ type }) => type !== 'plain_text')).toEqual([
    { type: 'mrkdwn', verbatim: true, text: `<${run.url}|Decide in Holdpoint>` },
  ]);
});

test.each(['x', '&', '😀', 'x😀'])('a long run of %j is cut cleanly, and says so', (piece) => {
  const long = plainTexts(piece.repeat(5000)).slice(2);
  expect(long).toHaveLength(3);
  for (const shown of long) {
    expect(shown.length).toBeLessThanOrEqual(3000);
    expect(shown).toContain('Cut short');
    expect(shown).not.toMatch(/&(?!amp;)|\p{Cs}/u);
  }
});

test('ordinary text reads as it was written', () => {
  expect(plainTexts('Over 99.50')).toEqual([
    'Approval needed',
    'Agent: desk',
    'Tool: Over 99.50',
    'Arguments: {\n  "text": "Over 99.50"\n}',
    'Reason: Over 99.50',
  ]);
});
