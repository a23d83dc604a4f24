import { Settings } from '@holdpoint/config';
import { Refusal } from '@holdpoint/core';
import { Injectable } from '@nestjs/common';
import * as oidc from 'openid-client';

const TIMEOUT_SECONDS = 10;

/** What ties the provider's answer to the browser that asked. */
export interface Checks {
  pkceCodeVerifier: string;
  expectedState: string;
  expectedNonce: string;
}

/** The OpenID Connect code flow. Discovery runs each time, so an outage leaves nothing behind. */
@Injectable()
export class IdentityProvider {
  private readonly callbackUrl: string;

  constructor(private readonly settings: Settings) {
    this.callbackUrl = `${settings.publicUrl}/auth/oidc/callback`;
  }

  async begin(): Promise<{ url: URL; checks: Checks }> {
    const checks = {
      pkceCodeVerifier: oidc.randomPKCECodeVerifier(),
      expectedState: oidc.randomState(),
      expectedNonce: oidc.randomNonce(),
    };
    const url = oidc.buildAuthorizationUrl(await this.discover(), {
      redirect_uri: this.callbackUrl,
      scope: 'openid email',
      code_challenge: await oidc.calculatePKCECodeChallenge(checks.pkceCodeVerifier),
      code_challenge_method: 'S256',
      state: checks.expectedState,
      nonce: checks.expectedNonce,
    });
    return { url, checks };
  }

  /** Undefined if the provider vouches for no address. */
  async fetchVerifiedEmail(query: string, checks: Checks): Promise<string | undefined> {
    const provider = await this.discover();
    const answer = new URL(this.callbackUrl + query);
    const tokens = await oidc.authorizationCodeGrant(provider, answer, checks);
    const identity = tokens.claims();
    if (!identity) return undefined;
    const { email, email_verified: isVerified } =
      identity.email_verified === undefined
        ? await oidc.fetchUserInfo(provider, tokens.access_token, identity.sub)
        : identity;
    // Normalizing would turn the Kelvin sign into a K, and so one address into another.
    const isPlain = typeof email === 'string' && email === email.trim().normalize();
    return isVerified === true && isPlain ? email : undefined;
  }

  private discover(): Promise<oidc.Configuration> {
    if (!this.settings.oidc) throw new Refusal('NOT_FOUND', 'HOLDPOINT_OIDC_ISSUER is not set.');
    const { issuer, clientId, clientSecret } = this.settings.oidc;
    return oidc.discovery(new URL(issuer), clientId, clientSecret, undefined, {
      timeout: TIMEOUT_SECONDS,
      // The settings allow HTTP only on loopback. The library marks this deprecated as a warning.
      // eslint-disable-next-line @typescript-eslint/no-deprecated
      execute: issuer.startsWith('http:') ? [oidc.allowInsecureRequests] : [],
    });
  }
}
