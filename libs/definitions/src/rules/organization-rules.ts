import { LIMITS, Refusal, refuseLargerThan, type Json, type Rule } from '@holdpoint/core';
import { readOrReport, type Problems } from '../problems';
import { parseYaml } from '../reading/parse-yaml';
import { check } from '../schema/check';
import { formatDuration } from '../schema/duration';
import { rulesSchema } from '../schema/rule';
import { mapping } from '../schema/primitives';
import { toRule } from './agent-rules';

const schema = mapping({ rules: rulesSchema });

function getDefaultName(at: number): string {
  return `rule ${at + 1} of the organization`;
}

/** Takes what an agent's file would have under `rules`, and refuses it whole for any fault. */
export function parseOrganizationRules(written: Json): Rule[] {
  const text = JSON.stringify({ rules: written });
  refuseLargerThan(LIMITS.organizationRulesBytes, 'rules', text);
  const problems: Problems = { errors: [], warnings: [] };
  const keys = readOrReport(problems, '', () =>
    check(schema, { file: '', root: parseYaml(text) }, problems),
  );
  if (!keys) throw new Refusal('INVALID', problems.errors.map(({ message }) => message).join('\n'));
  return keys.rules.map((rule, at) => ({
    ...toRule(rule, getDefaultName(at)),
    source: 'organization',
  }));
}

/** In the keys that `parseOrganizationRules` takes, so that they can be changed and sent back. */
export function serializeRules(rules: Rule[]): object[] {
  return rules.map(({ name, on, tools, when, action, reason, by, quorum, ...rule }, at) => ({
    name: name === getDefaultName(at) ? undefined : name,
    ...(on === 'input' ? { on } : { tools }),
    ...{ when, action, reason, by, quorum },
    not_requester: rule.notRequester,
    expires: rule.expiresMs && formatDuration(rule.expiresMs),
    on_expiry: rule.onExpiry,
  }));
}
