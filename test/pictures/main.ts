import { closeBrowser } from '../browser/support/browser';
import { openConsole, screenshot } from '../browser/support/console';
import { dataOf, mutate, node } from '../e2e/api/desk';
import { type Member, type Stack, startStack } from '../support/stack';
import { waitFor } from '../support/wait-for';
import { type Order, ORDERS, startShop } from './shop';

const FOLDER = 'docs/pictures';

async function main(): Promise<void> {
  const shop = await startShop();
  const stack = await startStack({ agents: shop.agents, privatePostgres: true });
  try {
    await takePictures(stack);
  } finally {
    await Promise.all([closeBrowser(), stack.stop(), shop.close()]);
  }
}

async function takePictures(stack: Stack): Promise<void> {
  const support = await stack.addMember({ email: 'support@example.com', role: 'MEMBER' });
  const finance = await stack.addMember({ email: 'finance@example.com', groups: ['finance'] });
  const [paid, ...waiting] = ORDERS;

  const { id, pendingApprovals } = await askForRefund(support, paid);
  const decisions = [{ ...pendingApprovals[0], approved: true }];
  dataOf(
    await mutate(finance, 'submitAgentRunApproval', '__typename', { agentRunId: id, decisions }),
  );
  await reach(finance, id, 'COMPLETED');
  for (const order of waiting) await askForRefund(support, order);

  const pictures = [
    { name: 'inbox', path: '/', shows: waiting[0].id },
    { name: 'run', path: `/runs/${id}`, shows: 'It should arrive' },
  ];
  for (const { name, path, shows } of pictures) {
    const page = await openConsole(stack, finance, { path, deviceScaleFactor: 2 });
    await page.getByText(shows).first().waitFor();
    await page.getByRole('status', { name: 'Loading' }).first().waitFor({ state: 'hidden' });
    await screenshot(page, `${FOLDER}/${name}.png`);
    console.log(`Wrote ${FOLDER}/${name}.png`);
  }
}

async function askForRefund(member: Member, { id, item, fault }: Order) {
  const { agentRun } = dataOf(
    await mutate(member, 'startAgentRun', 'agentRun { id }', {
      organizationId: member.organizationId,
      agentName: 'refunds',
      message: `The customer's ${item} ${fault}. Please refund order ${id}.`,
    }),
  );
  return reach(member, agentRun.id, 'AWAITING_APPROVAL');
}

function reach(member: Member, id: string, status: string) {
  return waitFor(async () => {
    const run = await node(
      member,
      id,
      '... on AgentRun { id status pendingApprovals { toolCallId } }',
    );
    return run.status === status && run;
  });
}

void main();
