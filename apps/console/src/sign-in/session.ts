import { useMutation, useQuery } from '@tanstack/react-query';
import { requestJson } from '../api/request';

interface Session {
  /** Null on a server that asks nobody to sign in. */
  signedInBy: 'link' | 'password' | 'provider' | null;
}

export function useSession() {
  return useQuery({
    queryKey: ['session'],
    queryFn: () => requestJson<Session>('/auth/session'),
  });
}

/** Changes whose session the browser holds, then loads `path` afresh so that nothing old stays. */
export function useSessionChange(action: string, path: string) {
  return useMutation({
    mutationFn: (body: object) => requestJson(`/auth/${action}`, body),
    onSuccess: () => location.replace(path),
  });
}
