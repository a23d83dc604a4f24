import { execFileSync } from 'node:child_process';
import { getText } from './line';
import { toPrintable } from './printable';
import { suggestWith } from './suggestion';

it.each(['call_1', 'two words', "it's", '$(echo no)', '`echo no`; echo no', '*', '', 'a\x1b\nb'])(
  'a shell reads the hold id %j back from a suggested command as one unchanged word',
  (id) => {
    const command = toPrintable(getText(suggestWith([])('--call', id))).replace(/^npx /, '');
    const script = `holdpoint() { printf '%s|%s' "$#" "$2"; }; ${command}`;
    expect(execFileSync('bash', ['-c', script], { encoding: 'utf8' })).toBe(`2|${id}`);
  },
);
