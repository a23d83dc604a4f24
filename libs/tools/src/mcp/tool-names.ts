import { hash } from 'node:crypto';
import type { ToolDefinition } from '@holdpoint/core';

/** What every provider accepts. */
const NAME_CHARACTERS = 64;
const REFUSED_CHARACTERS = /[^\w-]/g;
const DIGEST_CHARACTERS = 8;

/**
 * The name under which a server's tool is offered, and the others that a rule may know it by.
 * It depends on no server's list, so an approved name always leads to the same tool.
 */
export function buildToolNames(
  server: string,
  tool: string,
  definitions: ToolDefinition[],
): { name: string; aliases: string[] } {
  const written = `${server}__${tool}`;
  const plain = written.replace(REFUSED_CHARACTERS, '_');
  const isTaken = findServerName(written, definitions) !== server;
  // Such a name could pass for another tool's altered one.
  const endsInDigest = new RegExp(`-[0-9a-f]{${DIGEST_CHARACTERS}}$`).test(written);
  if (plain === written && written.length <= NAME_CHARACTERS && !isTaken && !endsInDigest) {
    return { name: written, aliases: [] };
  }
  const digest = hash('sha256', JSON.stringify([server, tool]));
  const stem = plain.slice(0, NAME_CHARACTERS - DIGEST_CHARACTERS - 1);
  return { name: `${stem}-${digest.slice(0, DIGEST_CHARACTERS)}`, aliases: [written, plain] };
}

/** The server that a name belongs to: of `a` and `a__b`, the name `a__b__c` is the second's. */
export function findServerName(
  toolName: string,
  definitions: ToolDefinition[],
): string | undefined {
  if (definitions.some(({ type, name }) => type !== 'mcp' && name === toolName)) return undefined;
  return definitions
    .filter(({ type, name }) => type === 'mcp' && toolName.startsWith(`${name}__`))
    .map(({ name }) => name)
    .sort((a, b) => b.length - a.length)[0];
}
