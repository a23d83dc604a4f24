import { BackendsEntity, Batcher } from '@holdpoint/database';
import type { NamedBackend } from '@holdpoint/definitions';
import { Keyring, type SealedColumn } from '@holdpoint/keys';
import { Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';

const PURPOSE = 'backends';

export const SEALED_BACKENDS: SealedColumn<unknown> = {
  table: 'backends',
  key: 'is_only',
  column: 'sealed',
  select: 'is_only',
  purposeOf: () => PURPOSE,
};

/** The `backends.yaml` of the process that started last, for those that have no files. */
@Injectable()
export class BackendRepository {
  private readonly reads = new Batcher(async (readers: null[]) => {
    const [row] = await this.database.manager.find(BackendsEntity);
    const text = row && this.keyring.open(row.sealed, PURPOSE);
    const backends = JSON.parse(text ?? '[]') as NamedBackend[];
    return readers.map(() => backends);
  });

  constructor(
    private readonly database: DataSource,
    private readonly keyring: Keyring,
  ) {}

  async save(backends: NamedBackend[]): Promise<void> {
    const sealed = this.keyring.seal(JSON.stringify(backends), PURPOSE);
    await this.database.manager.upsert(BackendsEntity, { isOnly: true, sealed }, ['isOnly']);
  }

  read(): Promise<NamedBackend[]> {
    return this.reads.add(null);
  }
}
