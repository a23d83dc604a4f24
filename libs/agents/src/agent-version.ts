import { canonicalJson, type AgentDefinition } from '@holdpoint/core';
import { createHash } from 'node:crypto';

export interface AgentVersion {
  definition: AgentDefinition;
  /** Where function modules resolve. It differs between hosts, so it is no part of the digest. */
  folder: string;
}

export function versionOf(definition: AgentDefinition): string {
  return createHash('sha256').update(canonicalJson(definition)).digest('hex').slice(0, 32);
}
