// Never run: `npm run check:types` fails if an inferred type changes, or an expected error goes.
import { defineAgent, type DefinedAgent } from '@holdpoint/sdk';
import { dynamicTool, jsonSchema, tool } from 'ai';
import { z } from 'zod';
import { z as z3 } from 'zod/v3';

type IsSame<A, B> = 0 extends 1 & A ? false : [A, B] extends [B, A] ? true : false;
declare function typeOf<Actual>(value: Actual): {
  is: <Wanted>(yes: IsSame<Actual, Wanted>) => true;
};

const refund = tool({
  inputSchema: z.object({ amount: z.number(), currency: z.string().default('EUR') }),
  needsApproval: async ({ amount }) => amount > 100,
  execute: async ({ amount }) => ({ refunded: amount }),
  toModelOutput: ({ output }) => ({ type: 'text', value: `${output.refunded}` }),
});
const find = tool({ inputSchema: z3.object({ id: z3.string() }), execute: ({ id }) => id });
const ask = tool({ inputSchema: jsonSchema<{ question: string }>({ type: 'object' }) });
const any = dynamicTool({ inputSchema: z.object({}), execute: () => 1 });

const helper = defineAgent({ name: 'helper', tools: { find, any } });

const agent = defineAgent({
  name: 'refunds',
  executor: { model: 'openai/gpt-5' },
  tools: {
    refund: { ...refund, effect: 'idempotent', approval: { by: 'group:finance' } },
    find,
    ask,
    remind: {
      inputSchema: z.object({ on: z.string().transform((day) => new Date(day)) }),
      needsApproval: (args) => typeOf(args).is<{ on: Date }>(true),
      execute: ({ on }, { user }) => typeOf(on).is<Date>(true) && typeOf(user.id).is<string>(true),
    },
    ping: { type: 'http', url: 'https://shop.example/ping', approval: 'required' },
    helper: { type: 'agent', agent: helper },
  },
  hooks: {
    beforeToolCall({ toolName, args }) {
      if (toolName === 'find') typeOf(args).is<{ id: string }>(true);
      if (toolName === 'ask') typeOf(args).is<{ question: string }>(true);
      if (toolName === 'remind') typeOf(args).is<{ on: string }>(true);
      // @ts-expect-error There is no such tool.
      if (toolName === 'refnud') return undefined;
      if (toolName !== 'refund') return undefined;
      typeOf(args).is<{ amount: number; currency: string }>(true);
      return { args: { ...args, amount: Math.min(args.amount, 500) } };
    },
    prepareStep({ stepNumber, stop }) {
      if (stepNumber > 3) stop();
    },
    modifyOutput: async ({ text }) => ({ text: text.trim() }),
  },
});
typeOf<DefinedAgent>(agent);

// @ts-expect-error A misspelt key.
defineAgent({ name: 'a', promt: '' });
// @ts-expect-error A misspelt hook.
defineAgent({ name: 'a', hooks: { beforeToolcall() {} } });
// @ts-expect-error A hook that returns the wrong type.
defineAgent({ name: 'a', hooks: { modifyOutput: () => ({ text: 1 }) } });
// @ts-expect-error The AI SDK 7 setting.
defineAgent({ name: 'a', tools: { refund }, toolApproval: { refund: 'user-approval' } });
