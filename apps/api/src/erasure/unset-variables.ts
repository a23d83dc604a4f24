import { Refusal } from '@holdpoint/core';
import { type GraphQLResolveInfo, visit } from 'graphql';

/** GraphQL drops a field whose variable was not sent, and an erasure would lose that condition. */
export function refuseUnsetVariables({ fieldNodes, variableValues }: GraphQLResolveInfo): void {
  for (const argument of fieldNodes.flatMap((field) => field.arguments ?? [])) {
    visit(argument, {
      ObjectField: ({ name }) => (['all', 'dryRun'].includes(name.value) ? false : undefined),
      Variable({ name }) {
        if (Object.hasOwn(variableValues, name.value)) return;
        throw new Refusal('INVALID', `$${name.value} has no value. Nothing was erased.`);
      },
    });
  }
}
