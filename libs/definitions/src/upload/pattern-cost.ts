import { RegExpParser, type AST } from '@eslint-community/regexpp';

const LONGEST_PATTERN = 500;
const HOPELESS = 10_000;

export const SLOW_PATTERN =
  'could take too long on a long text. In an uploaded agent, give each repeat a small bound, as in {1,20}, or start with ^ and follow each open repeat with a character that it cannot match';

/**
 * An upper bound on the steps that a backtracking engine takes for each character of any text.
 * It is infinite wherever linear time is not plain to see, so it refuses some harmless patterns.
 */
export function patternCost(source: string, flags: 'i' | 'u'): number {
  if (source.length > LONGEST_PATTERN) return Infinity;
  // A worker reads a pattern without the `u` flag if it is not valid with it.
  const usable = [flags, ''].find((flags) => isValid(source, flags));
  if (usable === undefined) return Infinity;
  const pattern = new RegExpParser().parsePattern(source, 0, source.length, {
    unicode: usable === 'u',
  });
  return sum(pattern.alternatives, (alternative) => {
    const [first] = alternative.elements;
    const isAnchored = first?.type === 'Assertion' && first.kind === 'start';
    return new Estimate(usable, isAnchored).sequence(alternative, 0);
  });
}

/** Each method is given the cost of the rest of the pattern, which every choice tries again. */
class Estimate {
  constructor(
    private readonly flags: string,
    private readonly isAnchored: boolean,
  ) {}

  sequence({ elements }: AST.Alternative, rest: number): number {
    return elements.reduceRight((after, element) => this.element(element, after), rest);
  }

  private element(element: AST.Element, rest: number): number {
    if (rest > HOPELESS) return Infinity;
    if (isCharacter(element)) return 1 + rest;
    if (element.type === 'Quantifier') return this.repeat(element, rest);
    if (element.type === 'Group' || element.type === 'CapturingGroup') {
      if (element.type === 'Group' && element.modifiers) return Infinity;
      return 1 + sum(element.alternatives, (alternative) => this.sequence(alternative, rest));
    }
    const isPosition = element.type === 'Assertion' && !('alternatives' in element);
    return isPosition ? 1 + rest : Infinity;
  }

  private repeat(repeat: AST.Quantifier, rest: number): number {
    const { element, min, max } = repeat;
    if (isCharacter(element)) {
      const next = follower(repeat);
      // With nothing after it, a repeat that reaches its minimum ends the search.
      if (next === 'nothing') return 1 + min + rest;
      if (this.endsAtOnePlace(element, next)) return 2 * (this.isAnchored ? 1 : max) + rest;
    }
    if (max > HOPELESS) return Infinity;
    let cost = rest;
    for (let count = max; count > 0 && cost < Infinity; count--) {
      cost = this.element(element, cost) + (count > min ? rest : 0);
    }
    return 1 + cost;
  }

  private endsAtOnePlace(repeated: AST.Element, next: AST.Element | 'unknown'): boolean {
    if (next === 'unknown') return false;
    if (next.type === 'Assertion') return next.kind === 'end';
    if (next.type !== 'Character') return false;
    const character = String.fromCodePoint(next.value);
    // Out of its pattern, an escape may read differently, so a literal is compared by its value.
    return repeated.type === 'Character'
      ? String.fromCodePoint(repeated.value).toUpperCase() !== character.toUpperCase()
      : !new RegExp(repeated.raw, this.flags).test(character);
  }
}

function follower(
  node: AST.Quantifier | AST.Group | AST.CapturingGroup,
): AST.Element | 'nothing' | 'unknown' {
  const { parent } = node;
  if (parent.type === 'Quantifier') return parent.max === 1 ? follower(parent) : 'unknown';
  const next = parent.elements[parent.elements.indexOf(node) + 1];
  if (next) return next;
  if (parent.parent.type === 'Pattern') return 'nothing';
  return parent.parent.type === 'Assertion' ? 'unknown' : follower(parent.parent);
}

function isCharacter({ type }: AST.Element): boolean {
  return type === 'Character' || type === 'CharacterClass' || type === 'CharacterSet';
}

function isValid(source: string, flags: string): boolean {
  try {
    new RegExp(source, flags);
    return true;
  } catch {
    return false;
  }
}

function sum<T>(parts: T[], costOf: (part: T) => number): number {
  return parts.reduce((total, part) => total + costOf(part), 0);
}
