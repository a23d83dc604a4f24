import { AgentVersionEntity } from './entities/agent-version.entity';
import { AgentEntity } from './entities/agent.entity';
import { ConversationEntity } from './entities/conversation.entity';
import { MemberEntity } from './entities/member.entity';
import { OrganizationEntity } from './entities/organization.entity';
import { RunEntity } from './entities/run.entity';
import { SecretEntity } from './entities/secret.entity';
import { TokenEntity } from './entities/token.entity';
import { UserEntity } from './entities/user.entity';
import { Tenancy1800000000001 } from './migrations/1800000000001-tenancy';
import { Agents1800000000002 } from './migrations/1800000000002-agents';
import { Runs1800000000003 } from './migrations/1800000000003-runs';

export const entities = [
  OrganizationEntity,
  UserEntity,
  MemberEntity,
  TokenEntity,
  SecretEntity,
  AgentEntity,
  AgentVersionEntity,
  ConversationEntity,
  RunEntity,
];

export const migrations = [Tenancy1800000000001, Agents1800000000002, Runs1800000000003];
