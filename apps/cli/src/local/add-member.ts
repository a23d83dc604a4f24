import { migrate } from '@holdpoint/database';
import { type MemberRequest, type ProvisionedMember, Provisioning } from '@holdpoint/tenancy';
import { withDatabase } from './with-database';

export function addMember(url: string, request: MemberRequest): Promise<ProvisionedMember> {
  return withDatabase(url, async (database) => {
    await migrate(database);
    return new Provisioning(database).addMember(request);
  });
}
