import { Drama } from 'lucide-react';
import { Badge } from '../ui/badge';

export const DEMO = 'demo';

/** Marks the demo backend, so that nobody takes its script for a model. */
export function StandIn() {
  return (
    <Badge>
      <Drama />
      Demo: a script stands in for the model
    </Badge>
  );
}
