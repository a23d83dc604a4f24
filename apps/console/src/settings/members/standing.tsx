import { useState } from 'react';
import { useViewer, type Viewer } from '../../shell/viewer';
import { Field, Input, Select, readFormText } from '../../ui/form';
import { Visible } from '../../ui/visible';
import { splitCommaList } from '../entries';
import styles from '../lists.module.css';

type Role = Viewer['role'];

interface RoleAndGroups {
  role: Role;
  groups: string[];
}

const ROLES: Record<Role, { label: string; meaning: string }> = {
  VIEWER: { label: 'Viewer', meaning: 'Sees every run, but cannot start or approve one.' },
  MEMBER: { label: 'Member', meaning: 'Starts runs, and decides the holds that ask them.' },
  ADMIN: { label: 'Admin', meaning: 'Also sees every run, and manages members, agents and rules.' },
  OWNER: { label: 'Owner', meaning: 'Can do everything, also add and remove owners.' },
};

export function StandingFields({ role: savedRole, groups }: RoleAndGroups) {
  const [role, setRole] = useState(savedRole);
  const isOwner = useViewer().role === 'OWNER';
  const offered = Object.entries(ROLES).filter(([value]) => isOwner || value !== 'OWNER');
  return (
    <>
      <Field label="Role" hint={ROLES[role].meaning}>
        <Select name="role" value={role} onChange={({ target }) => setRole(target.value as Role)}>
          {offered.map(([value, { label }]) => (
            <option key={value} value={value}>
              {label}
            </option>
          ))}
        </Select>
      </Field>
      <Field label="Groups" hint="A rule can ask a group to approve. Separate them with commas.">
        <Input name="groups" defaultValue={groups.join(', ')} autoComplete="off" />
      </Field>
    </>
  );
}

/** Groups that were not edited are kept as they are, since a name may hold a comma. */
export function readRoleAndGroups(data: FormData, savedGroups: string[] = []): RoleAndGroups {
  const typed = readFormText(data, 'groups');
  const groups = typed === savedGroups.join(', ') ? savedGroups : splitCommaList(typed);
  return { role: readFormText(data, 'role') as Role, groups };
}

export function StandingCell({ role, groups }: RoleAndGroups) {
  return (
    <td>
      {ROLES[role].label}
      {groups.length > 0 && (
        <div className={styles.note}>
          <Visible>{groups.join(', ')}</Visible>
        </div>
      )}
    </td>
  );
}
