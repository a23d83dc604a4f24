import type { AuditLog } from '@holdpoint/audit';
import type { DataSource, EntityManager } from 'typeorm';
import type { Actor } from './actor';
import { type Action, authorize } from './permissions';
import { Roster } from './roster';

/** Makes a change in the actor's organization, if they still may once its roster is locked. */
export function editOrganization<Result>(
  database: DataSource,
  log: AuditLog,
  actor: Actor,
  action: Action,
  change: (locked: { roster: Roster; editor: Actor; manager: EntityManager }) => Promise<Result>,
): Promise<Result> {
  return database.transaction(async (manager) => {
    const roster = await Roster.lockFor(manager, actor, log);
    const editor = await roster.refresh(actor);
    authorize(editor, action);
    return change({ roster, editor, manager });
  });
}
