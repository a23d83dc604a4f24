import type { DemoScript } from '@holdpoint/core';
import { placeIn, type Source } from '../loading';
import type { Problem } from '../problems';
import { patternCost, SLOW_PATTERN } from './pattern-cost';

/** Steps for each character of a message, which every scene may have to search. */
const MOST_STEPS = 300;

export function costlyScenes({ scenes }: DemoScript, source: Source): Problem[] {
  let steps = 0;
  const at = scenes.findIndex(({ match }) => (steps += 1 + patternCost(match, 'i')) > MOST_STEPS);
  if (at < 0) return [];
  const message = `match: with the scenes before it, ${SLOW_PATTERN}`;
  return [{ ...placeIn(source, 'scenes', at, 'match'), message }];
}
