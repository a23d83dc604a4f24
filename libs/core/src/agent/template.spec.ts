import fc from 'fast-check';
import { fuzzing, junkLike } from '../../../../test/support/fuzz';
import {
  fillPrompt,
  fillTemplate,
  parseTemplate,
  type TemplatePart,
  buildTemplateScope,
} from './template';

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

describe('any template', () => {
  const name = fc.stringMatching(/^(org\.|user\.)?[A-Z_]\w{0,5}$/);
  const path = fc.stringMatching(/^(args|user|context)(\.(a|0|-1|length|__proto__)){0,3}$/);
  const part = fc.oneof(
    name.map((name) => ({ kind: 'variable', name })),
    path.map((path) => ({ kind: 'value', path: path.split('.') })),
  );
  const write = (parts: TemplatePart[]) =>
    parts
      .map((part) => {
        if (part.kind === 'text') return part.text;
        return part.kind === 'variable' ? `\${${part.name}}` : `{{${part.path.join('.')}}}`;
      })
      .join('');
  const templates = junkLike(fc.array(part).map(write));

  test('reads back as the references that it was written from', () => {
    fc.assert(
      fc.property(fc.array(part), (parts) => {
        expect(parseTemplate(write(parts))).toEqual(parts);
      }),
      fuzzing(100),
    );
  });

  test('loses nothing but the spaces in its references', () => {
    fc.assert(
      fc.property(templates, (template) => {
        const parts = parseTemplate(template);
        expect(write(parts).replace(/\s/g, '')).toBe(template.replace(/\s/g, ''));
        expect(parseTemplate(write(parts))).toEqual(parts);
      }),
      fuzzing(300),
    );
  });

  test('is filled from any JSON with nothing that the JSON only inherits', () => {
    fc.assert(
      fc.property(path, fc.jsonValue({ maxDepth: 2 }), (path, a) => {
        const filled = fillTemplate(`{{${path}}}`, buildTemplateScope(run({ a }), { a }), Infinity);
        const own = path
          .split('.')
          .reduce(
            (owner, key) =>
              typeof owner === 'object' ? new Map(Object.entries(owner ?? {})).get(key) : undefined,
            { args: { a }, ...run({ a }) },
          );
        const text = typeof own === 'string' ? own : JSON.stringify(own ?? undefined);
        expect(filled).toBe(text ?? '(not given)');
      }),
      fuzzing(200),
    );
  });

  test.each(['{{', '${', '{{ ', '{{args.a', '.a', ' '])('of a megabyte of %j is text', (piece) => {
    const text = `{{args${piece.repeat(2 ** 20 / piece.length)}`;
    expect(parseTemplate(text).map(({ kind }) => kind)).toEqual(['text']);
  });
});
