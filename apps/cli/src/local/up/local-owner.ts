import { Refusal } from '@holdpoint/core';
import { migrate } from '@holdpoint/database';
import { Authenticator, Provisioning, SignInLinks } from '@holdpoint/tenancy';
import { readIfPresent, writePrivate } from '../private-file';
import { withDatabase } from '../with-database';

const OWNER_EMAIL = 'owner@example.com';

/** The token of the local owner. It stays the same from start to start, for as long as it works. */
export function keepOwnerToken(databaseUrl: string, tokenFile: string): Promise<string> {
  return withDatabase(databaseUrl, async (database) => {
    await migrate(database);
    const kept = readIfPresent(tokenFile);
    try {
      if (kept) {
        await new Authenticator(database).authenticate(kept);
        return kept;
      }
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
    }

    const { token } = await new Provisioning(database).addMember({
      organizationName: 'local',
      email: OWNER_EMAIL,
      role: 'OWNER',
      operator: true,
    });
    writePrivate(tokenFile, token);
    return token;
  });
}

export function createOwnerSignInLink(databaseUrl: string, url: string): Promise<string> {
  return withDatabase(databaseUrl, (database) =>
    new SignInLinks(database).issue({ url, email: OWNER_EMAIL }),
  );
}
