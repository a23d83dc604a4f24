import { MemoryRun, scriptedAgent } from '../../../../test/support/memory-run';

test('with too many tools, the best matches are offered, and a found one is held by its rule', async () => {
  const call = jest.fn();
  const tools = {
    send_mail: { description: 'Sends a message', call },
    refund_order: { description: 'Pays money back', call },
    get_weather: { description: 'Tells the forecast', call },
  };
  const steps = [
    [{ id: 'search', name: 'search_tools', arguments: '{"query":"refund"}' }],
    [{ id: 'refund', name: 'refund_order', arguments: '{}' }],
  ];
  const agent = { ...scriptedAgent(steps, tools, ['refund_*']), maxTools: 1 };
  const run = new MemoryRun(agent, { message: 'What is the weather?' });
  await run.activate();

  expect(agent.requests.map((request) => request.tools.map(({ name }) => name))).toEqual([
    ['get_weather', 'search_tools'],
    ['get_weather', 'search_tools', 'refund_order'],
  ]);
  expect(run.holds).toMatchObject([{ toolName: 'refund_order' }]);
  expect(call).not.toHaveBeenCalled();
});
