import type { Environment } from './environment';
import { isLoopback } from './loopback';
import { SettingsError } from './settings-error';

export interface OidcSettings {
  issuer: string;
  clientId: string;
  clientSecret: string;
}

export function readOidcSettings(environment: Environment): OidcSettings | undefined {
  const [issuer, clientId, clientSecret] = ['ISSUER', 'CLIENT_ID', 'CLIENT_SECRET'].map((name) =>
    environment.text(`HOLDPOINT_OIDC_${name}`),
  );
  if (issuer && clientId && clientSecret) {
    return { issuer: checkIssuer(issuer), clientId, clientSecret };
  }
  if (!issuer && !clientId && !clientSecret) return undefined;
  throw new SettingsError(
    'Single sign-on needs all of HOLDPOINT_OIDC_ISSUER, HOLDPOINT_OIDC_CLIENT_ID and HOLDPOINT_OIDC_CLIENT_SECRET.',
  );
}

function checkIssuer(issuer: string): string {
  const url = URL.parse(issuer);
  if (url?.protocol === 'https:' || (url?.protocol === 'http:' && isLoopback(url.hostname))) {
    return url.href;
  }
  throw new SettingsError(
    'HOLDPOINT_OIDC_ISSUER must be a URL that starts with https://, or with http:// on loopback.',
  );
}
