import { connect } from '@holdpoint/database';
import { type LinkRequest, SignInLinks } from '@holdpoint/tenancy';

export async function issueSignInLink(databaseUrl: string, request: LinkRequest): Promise<string> {
  const database = await connect(databaseUrl, { poolSize: 1 });
  try {
    return await new SignInLinks(database).issue(request);
  } finally {
    await database.destroy();
  }
}
