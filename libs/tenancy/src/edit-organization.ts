import type { AuditLog } from '@holdpoint/audit';
import type { DataSource, EntityManager } from 'typeorm';
import type { Actor } from './actor';
import { MemberDirectory } from './member-directory';
import { type Action, authorize } from './permissions';

/** Makes a change in the actor's organization, if they still may once its directory is locked. */
export function editOrganization<Result>(
  database: DataSource,
  log: AuditLog,
  actor: Actor,
  action: Action,
  change: (locked: {
    directory: MemberDirectory;
    editor: Actor;
    manager: EntityManager;
  }) => Promise<Result>,
): Promise<Result> {
  return database.transaction(async (manager) => {
    const directory = await MemberDirectory.lockFor(manager, actor, log);
    const editor = await directory.refresh(actor);
    authorize(editor, action);
    return change({ directory, editor, manager });
  });
}
