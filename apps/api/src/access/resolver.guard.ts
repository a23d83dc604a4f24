import { Refusal } from '@holdpoint/core';
import { authorize } from '@holdpoint/tenancy';
import { type CanActivate, type ExecutionContext, Injectable } from '@nestjs/common';
import { Reflector } from '@nestjs/core';
import type { RequestContext } from '../graphql/request-loader';
import { ACCESS, type Access } from './requires';

/** Guards every query and mutation. One that declares no permission is closed. */
@Injectable()
export class ResolverGuard implements CanActivate {
  constructor(private readonly reflector: Reflector) {}

  canActivate(context: ExecutionContext): boolean {
    // A controller's route has already passed the route gate.
    if (context.getType() === 'http') return true;

    const access = this.reflector.get<Access | undefined>(ACCESS, context.getHandler());
    if (!access) throw new Refusal('FORBIDDEN', 'This operation declares no permission.');
    if (access !== 'nothing') authorize(context.getArgByIndex<RequestContext>(2).actor, access);
    return true;
  }
}
