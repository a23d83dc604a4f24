import { isAdmin, useViewer } from '../../shell/viewer';
import styles from '../lists.module.css';
import { InvitationList } from './invitation-list';
import { MemberList } from './member-list';

export function MembersTab() {
  return (
    <div className={styles.sections}>
      <MemberList />
      {isAdmin(useViewer()) && <InvitationList />}
    </div>
  );
}
