import { Field, ID, InputType, ObjectType } from '@nestjs/graphql';
import { IsId } from '../graphql/validation';
import { ExpectedVersion } from '../graphql/version-fields';
import { Node } from '../node/node.type';

/** Always the caller's own. Each feature's resolver adds its fields. */
@ObjectType({ implements: Node })
export class Organization extends Node {}

@InputType({ isAbstract: true })
export class OrganizationInput {
  @Field(() => ID)
  @IsId()
  organizationId!: string;
}

/** For a write that is refused if what it changes is no longer as it was read. */
@InputType({ isAbstract: true })
export class VersionedInput extends OrganizationInput {
  @ExpectedVersion()
  expectedVersion?: string | null;
}

@ObjectType()
export class OrganizationPayload {
  @Field()
  organization!: Organization;
}
