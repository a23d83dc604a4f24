import type { Attachment } from '@holdpoint/core';
import type { DataSource } from 'typeorm';

export async function readContent(
  database: DataSource,
  organizationId: string,
  { sha256 }: Attachment,
): Promise<Buffer | undefined> {
  const [row] = await database.query<{ bytes: Buffer }[]>(
    'SELECT bytes FROM file_contents WHERE organization_id = $1 AND sha256 = $2',
    [organizationId, sha256],
  );
  return row?.bytes;
}
