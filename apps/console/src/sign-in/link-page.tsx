import { useQuery } from '@tanstack/react-query';
import { Navigate, useLocation } from 'react-router';
import { requestJson } from '../api/request';
import { Loading } from '../ui/states';
import { DeadLink } from './panel';

export function LinkPage() {
  const secret = useLocation().hash.slice(1);
  // As a query it is sent once, however often the page renders.
  const { error, isSuccess } = useQuery({
    queryKey: ['sign-in link', secret],
    queryFn: () => requestJson('/auth/link', { secret }),
    staleTime: 'static',
    gcTime: 0,
  });
  if (isSuccess) return <Navigate to="/" replace />;
  return error ? <DeadLink error={error} /> : <Loading />;
}
