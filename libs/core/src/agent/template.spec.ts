import { fillPrompt, parseTemplate } from './template';

const run = (context) => ({ user: { email: 'member@example.com' }, context });

test('a template splits into text, variables and values', () => {
  expect(parseTemplate('${SHOP}/orders/{{ args.id }}?{{other}}')).toEqual([
    { kind: 'variable', name: 'SHOP' },
    { kind: 'text', text: '/orders/' },
    { kind: 'value', path: ['args', 'id'] },
    { kind: 'text', text: '?{{other}}' },
  ]);
});

test('what a template fills in is never expanded again', () => {
  const context = { name: '{{user.email}} $& ${KEY}' };
  expect(fillPrompt('For {{context.name}}.', run(context))).toBe('For {{user.email}} $& ${KEY}.');
});

test('a prompt reads no variable and no inherited property', () => {
  expect(fillPrompt('${KEY} [{{context.constructor}}]', run({}))).toBe('${KEY} []');
});
