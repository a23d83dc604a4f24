import { listKeys, getSourcePart, getPlace, type Source } from '../loading';
import type { Problem } from '../problems';
import { HARNESSES } from '../schema/provider';

export const UNSUPPORTED_KEYS = [
  'os_env',
  'terminals',
  'timers',
  'async',
  'cancellable',
  'spawn',
  'skills',
  'labels',
  'label_schema',
  'ask_timeout',
  'policy_transparency',
];

/** One warning for each of Omnigent's features that an agent asks for and will not get. */
export function findUnsupportedFeatures(agent: Source, harness: string | undefined): Problem[] {
  const builtins = getSourcePart(agent, 'tools', 'builtins').root.value;
  const lacking = [
    ...findUnsupportedKeys(agent),
    ...findUnsupportedKeys(getSourcePart(agent, 'guardrails')),
    ...(Array.isArray(builtins)
      ? [toIgnoredWarning(getPlace(agent, 'tools', 'builtins'), 'tools.builtins')]
      : []),
  ];
  if (harness === undefined || HARNESSES.has(harness)) return lacking;
  const key = listKeys(getSourcePart(agent, 'executor')).includes('harness') ? [] : ['config'];
  const message =
    'a coding "harness" is ignored: the model gets only the tools that the agent names';
  return [...lacking, { ...getPlace(agent, 'executor', ...key, 'harness'), message }];
}

export function findUnsupportedKeys(source: Source): Problem[] {
  return listKeys(source)
    .filter((key) => UNSUPPORTED_KEYS.includes(key))
    .map((key) => toIgnoredWarning(getPlace(source, key), key));
}

function toIgnoredWarning(place: Omit<Problem, 'message'>, key: string): Problem {
  return { ...place, message: `"${key}" is ignored: Holdpoint lacks this feature of Omnigent` };
}
