import { type LinkRequest, SignInLinks } from '@holdpoint/tenancy';
import { withDatabase } from './with-database';

export function issueSignInLink(databaseUrl: string, request: LinkRequest): Promise<string> {
  return withDatabase(databaseUrl, (database) => new SignInLinks(database).issue(request));
}
