import { ROLES } from '@holdpoint/core';
import { enumOf } from '../graphql/enum-of';

export const RoleEnum = enumOf('Role', ROLES);
