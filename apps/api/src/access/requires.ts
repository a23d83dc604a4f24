import type { Action } from '@holdpoint/tenancy';
import { applyDecorators, SetMetadata } from '@nestjs/common';
import { RouteConfig } from '@nestjs/platform-fastify';

export type Access = Action | 'nothing';

export const ACCESS = Symbol('access');

/**
 * Opens a route, query or mutation to those who have this permission at all. Whether they have it
 * on the thing they name is for the service to say, which can read that thing.
 */
export function Requires(access: Access, also?: { acceptsMetricsToken: true }): MethodDecorator {
  return applyDecorators(SetMetadata(ACCESS, access), RouteConfig({ access, ...also }));
}
