import { QueryClient } from '@tanstack/react-query';
import { hasCode } from './api-error';

const RETRIES = 2;

export const queryClient = new QueryClient({
  defaultOptions: {
    queries: {
      networkMode: 'always',
      retry: (failures, error) =>
        failures < RETRIES && hasCode(error, 'UNREACHABLE', 'UNAVAILABLE', 'RATE_LIMITED'),
    },
    // A decision made offline must fail at once, and not be sent whenever the network returns.
    mutations: { networkMode: 'always' },
  },
});
