import { Field } from '@nestjs/graphql';

export const VERSION = { description: 'To give as `expectedVersion` when changing it.' };

export function ExpectedVersion(): PropertyDecorator {
  return Field(() => String, {
    nullable: true,
    description:
      'The version that was read, or "none" for what must not exist yet. If there is another by now, the write is a CONFLICT.',
  });
}
