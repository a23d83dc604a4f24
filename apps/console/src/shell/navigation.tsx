import {
  Activity,
  Bot,
  CalendarClock,
  ChartColumn,
  Inbox,
  MessageSquare,
  Server,
  Settings,
} from 'lucide-react';
import { NavLink } from 'react-router';
import styles from './navigation.module.css';
import { useViewer } from './viewer';

const PLACES = [
  { to: '/', label: 'Inbox', Icon: Inbox },
  { to: '/runs', label: 'Runs', Icon: Activity },
  { to: '/chat', label: 'Chat', Icon: MessageSquare },
  { to: '/agents', label: 'Agents', Icon: Bot },
  { to: '/schedules', label: 'Schedules', Icon: CalendarClock },
  { to: '/overview', label: 'Overview', Icon: ChartColumn },
  { to: '/settings', label: 'Settings', Icon: Settings },
];
const WORKERS = { to: '/workers', label: 'Workers', Icon: Server };

export function Navigation({ waiting }: { waiting: number }) {
  const places = useViewer().isOperator ? [...PLACES, WORKERS] : PLACES;
  return (
    <nav className={styles.navigation} aria-label="Main">
      {places.map(({ to, label, Icon }) => (
        <NavLink key={to} to={to}>
          <Icon />
          {label}
          {to === '/' && waiting > 0 && (
            <span className={styles.count}>
              {waiting}
              <span className="visually-hidden"> waiting</span>
            </span>
          )}
        </NavLink>
      ))}
    </nav>
  );
}
