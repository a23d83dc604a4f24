import { z } from 'zod';
import { duration } from './duration';
import { findConnectionFault, findSettingFault, findUrlFault } from './references';
import { headers, toolBasics, toolName } from './tool-basics';
import { toZodCheck, filledText, mapping, oneOrMore, wholeNumber, word } from './primitives';

const KEYS_OF = { stdio: ['command', 'args', 'env'], http: ['url', 'headers'] } as const;

/** YAML reads `8080` and `true` as a number and a boolean, but a process takes only text. */
const processText = z
  .union([z.string(), z.int(), z.boolean()], { error: 'must be text. Put it in quotes' })
  .transform(String)
  .superRefine(toZodCheck(findSettingFault));

const variableName = z
  .string()
  .regex(/^[A-Za-z_][\w.-]*$/, 'not a variable\'s name. Write "NAME: value"');

const serverKeys = {
  transport: word(['stdio', 'http']).optional(),
  command: filledText.superRefine(toZodCheck(findSettingFault)).optional(),
  args: z.array(processText).optional(),
  env: z.record(variableName, processText).optional(),
  url: filledText
    .superRefine(toZodCheck((url) => findSettingFault(url) ?? findUrlFault(url)))
    .optional(),
  headers: headers(findConnectionFault).optional(),
  tools: oneOrMore(filledText)
    .refine(
      (names) => names.length > 0,
      'must name a tool. To offer all of them, leave the key out',
    )
    .optional(),
  ...toolBasics,
};

export const mcpTool = mapping({ type: z.literal('mcp'), ...serverKeys }).superRefine(
  checkTransport,
);

/** A file in `tools/mcp`. Omnigent gives its timeout in seconds. */
export const mcpFileSchema = mapping({
  name: toolName.optional(),
  type: word(['mcp']).default('mcp'),
  ...serverKeys,
  timeout: z
    .union([duration, wholeNumber(1, 86_400).transform((seconds) => seconds * 1000)])
    .optional(),
}).superRefine(checkTransport);

function checkTransport(
  server: Partial<Record<keyof typeof serverKeys, unknown>>,
  context: z.RefinementCtx,
): void {
  const refuse = (message: string, ...path: string[]) => {
    context.addIssue({ code: 'custom', path, message });
  };
  if ((server.command === undefined) === (server.url === undefined)) {
    refuse('an MCP server needs either "command" or "url"');
    return;
  }
  const [transport, other] =
    server.url === undefined ? (['stdio', 'http'] as const) : (['http', 'stdio'] as const);
  if (server.transport === other) refuse(`needs "${KEYS_OF[other][0]}"`, 'transport');
  for (const key of KEYS_OF[other].filter((key) => server[key] !== undefined)) {
    refuse(`goes with "${KEYS_OF[other][0]}", not with "${KEYS_OF[transport][0]}"`, key);
  }
}
