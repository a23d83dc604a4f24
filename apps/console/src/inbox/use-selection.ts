import { type To, useNavigate, useSearchParams } from 'react-router';
import type { Place } from './use-waiting';

/** The open card is named in the address, so a reload or a phone's back button keeps its place. */
export function useSelection() {
  const [search] = useSearchParams();
  const navigate = useNavigate();
  const [runId, holdId, scope] = [search.get('run'), search.get('hold'), search.get('for')];

  function linkTo(place: Place | undefined): To {
    const query = new URLSearchParams({
      ...(scope && { for: scope }),
      ...(place && { run: place.runId, hold: place.holdId }),
    });
    return { search: query.toString() };
  }

  return {
    chosen: runId && holdId ? { runId, holdId } : undefined,
    linkTo,
    select: (place: Place | undefined) => void navigate(linkTo(place), { replace: true }),
  };
}
