import { ChevronLeft } from 'lucide-react';
import { Link } from 'react-router';

export function BackLink({ to, children }: { to: string; children: string }) {
  return (
    <Link to={to}>
      <ChevronLeft />
      {children}
    </Link>
  );
}
