import { keysOf, partOf, placeIn, type Source } from '../loading';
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
  const builtins = partOf(agent, 'tools', 'builtins').root.value;
  const lacking = [
    ...findUnsupportedKeys(agent),
    ...findUnsupportedKeys(partOf(agent, 'guardrails')),
    ...(Array.isArray(builtins)
      ? [ignored(placeIn(agent, 'tools', 'builtins'), 'tools.builtins')]
      : []),
  ];
  if (harness === undefined || HARNESSES.has(harness)) return lacking;
  const key = keysOf(partOf(agent, 'executor')).includes('harness') ? [] : ['config'];
  const message =
    'a coding "harness" is ignored: the model gets only the tools that the agent names';
  return [...lacking, { ...placeIn(agent, 'executor', ...key, 'harness'), message }];
}

export function findUnsupportedKeys(source: Source): Problem[] {
  return keysOf(source)
    .filter((key) => UNSUPPORTED_KEYS.includes(key))
    .map((key) => ignored(placeIn(source, key), key));
}

function ignored(place: Omit<Problem, 'message'>, key: string): Problem {
  return { ...place, message: `"${key}" is ignored: Holdpoint lacks this feature of Omnigent` };
}
