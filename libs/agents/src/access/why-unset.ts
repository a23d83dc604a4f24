import type { OpenSecrets } from '@holdpoint/tenancy';
import { secretBehind, type Author } from './trust';

/** Why a tool was not given a variable, and what mends that. It names no value. */
export function whyUnset(variable: string, author: Author, stored: OpenSecrets): string {
  const source = secretBehind(variable, author);
  if (!source) {
    return `The worker's environment lacks this variable, and "holdpoint secrets set" cannot supply it. To read a secret, write \${org.${variable}}.`;
  }
  const { scope, name } = source;
  const owner = scope === 'user' ? 'member' : 'organization';
  const command = `holdpoint secrets set ${name}${scope === 'user' ? ' --user' : ''}`;
  const withHost = `${command} --host HOST`;
  if (stored[scope].has(name)) {
    return `The ${owner}'s secret does not list every host that the agent sends it to, or a tool's URL does not spell its host out. Use "${withHost}".`;
  }
  const needsHost = scope === 'user' && author === 'organization';
  return `The ${owner} has no such secret. Use "${needsHost ? withHost : command}".`;
}
