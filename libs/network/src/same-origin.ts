import { blockedError } from './blocked-error';
import { fetchThrough, type Network } from './network';

/** For credentials that are meant for one host: `fetch` takes most headers along on a redirect. */
export function keepingToOrigin({ dispatcher }: Network): Network {
  return {
    dispatcher,
    fetch: (input, init) => {
      let first: string | undefined;
      const pinned = dispatcher().compose((dispatch) => (request, handler) => {
        first ??= String(request.origin);
        if (String(request.origin) === first) return dispatch(request, handler);
        throw blockedError('The redirect would take a secret to another host');
      });
      return fetchThrough(pinned, input, init);
    },
  };
}
