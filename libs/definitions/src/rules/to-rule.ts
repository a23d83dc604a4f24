import type { Rule } from '@holdpoint/core';
import type { RuleKeys } from '../schema/rule';

/** A rule that names no tool is for all of them. */
export function toRule(keys: RuleKeys, defaultName: string): Rule {
  const {
    name = defaultName,
    on = 'tool_call',
    tools = ['*'],
    when,
    action,
    reason,
    by,
    quorum,
  } = keys;
  return {
    name,
    on,
    tools: on === 'input' ? [] : tools,
    ...(when !== undefined && { when }),
    action,
    ...(reason !== undefined && { reason }),
    ...(by && { by }),
    ...(quorum !== undefined && { quorum }),
    ...(keys.not_requester && { notRequester: true }),
    ...(keys.expires !== undefined && { expiresMs: keys.expires }),
    ...(keys.on_expiry && { onExpiry: keys.on_expiry }),
  };
}
