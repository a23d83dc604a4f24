import { Reflector } from '@nestjs/core';
import { ExecutionContextHost } from '@nestjs/core/helpers/execution-context-host.js';
import { ResolverGuard } from './guards';
import { Requires } from './requires';

class Operations {
  @Requires('member:write')
  declared() {
    return 'done';
  }

  undeclared() {
    return 'done';
  }
}

function attempt(operation: keyof Operations, role: string) {
  const args = [undefined, {}, { actor: { user: { role }, isOperator: true } }];
  const context = new ExecutionContextHost(args, Operations, Operations.prototype[operation]);
  context.setType('graphql');
  return () => new ResolverGuard(new Reflector()).canActivate(context);
}

test('an operation is open to those who have its permission', () => {
  expect(attempt('declared', 'ADMIN')()).toBe(true);
  expect(attempt('declared', 'MEMBER')).toThrow('member:write');
});

test('an operation that declares no permission is closed to everyone', () => {
  expect(attempt('undeclared', 'OWNER')).toThrow('declares no permission');
});
