export { Batcher } from './batcher';
export { connect, migrate } from './connect';
export { DatabaseModule } from './database.module';
export { ConversationEntity } from './entities/conversation.entity';
export { OrganizationEntity } from './entities/organization.entity';
export { RunEntity } from './entities/run.entity';
export { isDatabaseAway, violates } from './errors';
