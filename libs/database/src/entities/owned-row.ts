import { Column, PrimaryColumn } from 'typeorm';

/** The columns of a row that belongs to one organization. */
export abstract class OrganizationOwnedRow {
  @PrimaryColumn('uuid')
  id!: string;

  @Column('uuid', { name: 'organization_id' })
  organizationId!: string;
}

/** The same, for a row that belongs to one of its members. */
export abstract class MemberOwnedRow extends OrganizationOwnedRow {
  @Column('uuid', { name: 'user_id' })
  userId!: string;
}
