import { useState } from 'react';
import type { Item } from './use-waiting';

/** Every item keeps its place after it has stopped waiting, and new ones join at the end. */
export function useSteadyList(waiting: Item[]) {
  const [items, setItems] = useState(waiting);
  const known = new Set(items.map(({ key }) => key));
  const arrivals = waiting.filter(({ key }) => !known.has(key));
  if (arrivals.length > 0) setItems([...items, ...arrivals]);

  const waitingKeys = new Set(waiting.map(({ key }) => key));
  const isWaiting = ({ key }: Item) => waitingKeys.has(key);
  return { items, isWaiting, dropDecided: () => setItems(items.filter(isWaiting)) };
}
