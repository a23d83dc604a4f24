import { useQuery } from '@tanstack/react-query';
import { requestJson } from '../api/request';
import { ButtonLink } from '../ui/button';
import styles from './panel.module.css';

/** Shows only on a server that has an identity provider. */
export function ProviderButton({ next }: { next: string }) {
  const { data } = useQuery({
    queryKey: ['sign-in methods'],
    queryFn: () => requestJson<{ hasProvider: boolean }>('/auth/methods'),
  });
  if (!data?.hasProvider) return null;
  return (
    <>
      <div className={styles.or}>or</div>
      <ButtonLink reloadDocument to={`/auth/oidc/start?next=${encodeURIComponent(next)}`}>
        Continue with single sign-on
      </ButtonLink>
    </>
  );
}
