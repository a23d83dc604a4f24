import type { AuditLog } from '@holdpoint/audit';
import type { DataSource, EntityManager } from 'typeorm';
import type { Actor } from './actor';
import { authorize } from './permissions';
import { Roster } from './roster';

/** Changes who belongs to the actor's organization, if they still may once its roster is locked. */
export function editMembers<Result>(
  database: DataSource,
  log: AuditLog,
  actor: Actor,
  change: (roster: Roster, editor: Actor, manager: EntityManager) => Promise<Result>,
): Promise<Result> {
  return database.transaction(async (manager) => {
    const roster = await Roster.lockFor(manager, actor, log);
    const editor = await roster.refresh(actor);
    authorize(editor, 'member:write');
    return change(roster, editor, manager);
  });
}
