import { ConversationEntity } from './entities/conversation.entity';
import { OrganizationEntity } from './entities/organization.entity';
import { RunEntity } from './entities/run.entity';
import { Runs1800000000003 } from './migrations/1800000000003-runs';

export const entities = [OrganizationEntity, ConversationEntity, RunEntity];

export const migrations = [Runs1800000000003];
