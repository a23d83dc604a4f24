import { formatBytes, isNestedDeeperThan, type JsonObject, LIMITS } from '@holdpoint/core';
import { z } from 'zod';

const MAX_TOOLS = 5000;
const MAX_PAGES = 1000;
const MAX_BYTES = 5 * 1024 * 1024;

const page = z.object({ tools: z.array(z.unknown()), nextCursor: z.string().nullish() });
const hint = z.boolean().optional().catch(undefined);
const listedTool = z.object({
  name: z.string().min(1),
  description: z.string().nullish(),
  inputSchema: z
    .record(z.string(), z.unknown())
    .transform((schema) => schema as JsonObject)
    .refine((schema) => !isNestedDeeperThan(schema, LIMITS.nesting))
    .nullish(),
  annotations: z.object({ readOnlyHint: hint, idempotentHint: hint }).nullish(),
  // A tool that runs only as a task cannot be called.
  execution: z.object({ taskSupport: z.enum(['optional', 'forbidden']).optional() }).nullish(),
});

export type ListedTool = z.infer<typeof listedTool>;

/** Reads every page. One malformed tool does not cost the others, as it would with the SDK's. */
export async function listTools(
  readPage: (cursor: string | undefined) => Promise<unknown>,
): Promise<ListedTool[]> {
  const tools = new Map<string, ListedTool>();
  let cursor: string | undefined;
  let bytes = 0;
  for (let pages = 0; pages < MAX_PAGES && tools.size <= MAX_TOOLS; pages++) {
    const { tools: listed, nextCursor } = page.parse(await readPage(cursor));
    for (const each of listed) {
      const { data: tool } = listedTool.safeParse(each);
      if (!tool) continue;
      bytes += Buffer.byteLength(JSON.stringify(tool));
      if (bytes > MAX_BYTES) {
        throw new Error(`The server's list of tools is larger than ${formatBytes(MAX_BYTES)}.`);
      }
      tools.set(tool.name, tool);
    }
    if (!nextCursor && tools.size <= MAX_TOOLS) return [...tools.values()];
    cursor = nextCursor ?? undefined;
  }
  throw new Error(`The server lists more than ${MAX_TOOLS} tools or ${MAX_PAGES} pages.`);
}
