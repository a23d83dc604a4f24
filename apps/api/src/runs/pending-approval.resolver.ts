import { canBeMet, type Hold, isConfirmation, type Person } from '@holdpoint/core';
import { Members } from '@holdpoint/tenancy';
import { Context, Parent, ResolveField, Resolver } from '@nestjs/graphql';
import { type RequestContext, RequestLoader } from '../graphql/request-loader';
import { PendingApproval } from './hold.types';

export interface OpenHold extends PendingApproval {
  hold: Hold;
  requester: Person;
}

@Resolver(() => PendingApproval)
export class PendingApprovalResolver {
  private readonly shortages = new RequestLoader(async (actor, holds: OpenHold[]) => {
    const voters = await this.members.listVoters(actor);
    return holds.map(({ hold, requester }) => !canBeMet(hold, voters, requester));
  });

  constructor(private readonly members: Members) {}

  @ResolveField(() => Boolean, {
    description: 'Whether the present members could not meet its rules even if all approved.',
  })
  tooFewApprovers(@Context() context: RequestContext, @Parent() open: OpenHold) {
    return isConfirmation(open.hold) ? false : this.shortages.load(context, open);
  }
}
