import { LIMITS, formatBytes, type Json } from '@holdpoint/core';
import {
  Composer,
  isScalar,
  Lexer,
  LineCounter,
  Parser,
  type Document,
  type ErrorCode,
  isAlias,
  isMap,
  type Alias,
  type ParsedNode,
  type Scalar,
  type YAMLMap,
} from 'yaml';
import { readOrReport, UnreadableFileError } from '../problems';

/** The parser keeps an object for each, also for a comma, a comment and a line break. */
const MOST_TOKENS = 250_000;

const INDENTATION = 'Check the indentation, and put text that contains ": " in quotes';
const QUOTING = 'Put text in quotes if it has {{…}}, ${…} or other punctuation';

/** The parser's own messages quote the file, which may hold a key. */
const SYNTAX_ADVICE: Partial<Record<ErrorCode, string>> = {
  BAD_DQ_ESCAPE: 'A backslash starts an escape inside double quotes. Use single quotes',
  BAD_INDENT: 'Check the indentation, and that every bracket is closed',
  BLOCK_AS_IMPLICIT_KEY: INDENTATION,
  MISSING_CHAR: `A colon, comma, space or closing quote is missing. ${QUOTING}`,
  MULTILINE_IMPLICIT_KEY:
    'A key needs a colon and a plain space after it. Check the indentation too',
  TAB_AS_INDENT: 'Indent with spaces, not tabs',
  TAG_RESOLVE_FAILED: 'Tags are not supported. Put text that starts with "!" in quotes',
};

/** Reads YAML, and so JSON, as plain data that knows its lines. */
export function parseYaml(text: string, allowance = createAllowance()): LocatedValue {
  const lines = new LineCounter();
  const lineAt = (offset: number) => lines.linePos(offset).line;
  const composer = new Composer({
    schema: 'core',
    resolveKnownTags: false,
    stringKeys: true,
    // The parser's check takes quadratic time. `Expansion` makes its own.
    uniqueKeys: false,
  });
  const documents = withoutStackTraces(() => [...composer.compose(tokenize(text, lines))]);

  const [fault] = documents.flatMap(({ errors, warnings }) => [...errors, ...warnings]);
  if (fault) {
    const advice = SYNTAX_ADVICE[fault.code] ?? `Check the indentation. ${QUOTING}`;
    throw new UnreadableFileError(`not valid YAML or JSON. ${advice}`, lineAt(fault.pos[0]));
  }

  const [document, another] = documents.filter(hasContent);
  if (!document) throw new UnreadableFileError('is empty');
  if (another) {
    const message = 'a second YAML document starts here. Remove the "---", or use another file';
    throw new UnreadableFileError(message, lineAt(another.range[0]));
  }
  return new Expansion(lineAt, allowance).expand(document.contents);
}

export function parseIfReadable(text: string, allowance: ExpansionAllowance) {
  return readOrReport({ errors: [], warnings: [] }, '', () => parseYaml(text, allowance));
}

/** The composer reads past a fault, and a stack trace for each of thousands would fill the heap. */
function withoutStackTraces<T>(work: () => T): T {
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = 0;
  try {
    return work();
  } finally {
    Error.stackTraceLimit = stackTraceLimit;
  }
}

/** Stops where a limit is passed. Left alone, the parser would read on for seconds. */
function* tokenize(text: string, lines: LineCounter) {
  const parser = new Parser(lines.addNewLine);
  lines.addNewLine(0);
  const refusal = (message: string) =>
    new UnreadableFileError(message, lines.linePos(parser.offset).line);
  let tokens = 0;
  for (const lexeme of new Lexer().lex(text)) {
    yield* parser.next(lexeme);
    if (++tokens > MOST_TOKENS) {
      throw refusal(`is longer than the limit of ${MOST_TOKENS.toLocaleString('en')} YAML tokens`);
    }
    // Besides the open collections, the stack holds the document and a scalar.
    if (parser.stack.length > LIMITS.nesting + 2) throw refusal(TOO_DEEP);
  }
  yield* parser.end();
}

function hasContent({ contents }: Document.Parsed): boolean {
  return contents !== null && !(isScalar(contents) && contents.value === null);
}

const MERGE_KEY = '<<';
export const TOO_DEEP = `is nested deeper than the limit of ${LIMITS.nesting} levels`;

export interface LocatedValue {
  value: Json;
  /** For the value of a key, the line of that key. */
  line: number;
  /** By key, or by position in a list. */
  children?: Map<string, LocatedValue>;
}

/** What a document may still expand to. Several documents can share one. */
export interface ExpansionAllowance {
  bytes: number;
  values: number;
}

export function createAllowance(): ExpansionAllowance {
  return { bytes: LIMITS.agentFileBytes, values: LIMITS.agentFileValues };
}

/** The line of a path, or else of the nearest thing around it that the file has. */
export function findLine(root: LocatedValue, path: readonly PropertyKey[]): number {
  const [key, ...rest] = path;
  const child = key === undefined ? undefined : root.children?.get(String(key));
  return child ? findLine(child, rest) : root.line;
}

/** Expands one document's aliases and merge keys, and stops as soon as a limit is passed. */
class Expansion {
  private readonly anchors = new Map<string, ParsedNode>();
  private readonly targets = new Map<Alias, ParsedNode>();
  private readonly anchored = new Set<ParsedNode>();

  constructor(
    private readonly lineAt: (offset: number) => number,
    private readonly allowance: ExpansionAllowance,
  ) {}

  expand(node: ParsedNode | null, depth = 0): LocatedValue {
    if (node === null) return { value: null, line: 1 };
    if (isAlias(node)) return this.expand(this.resolveAlias(node), depth);
    this.recordAnchor(node);
    const line = this.lineAt(node.range[0]);
    if (isScalar(node)) return { value: this.expandScalar(node), line };

    this.spend(1, node);
    if (depth >= LIMITS.nesting) this.refuse(node, TOO_DEEP);
    if (isMap(node)) {
      const children = this.expandEntries(node, depth + 1);
      const value = Object.fromEntries([...children].map(([key, child]) => [key, child.value]));
      return { value, line, children };
    }
    const items = node.items.map((item) => this.expand(item, depth + 1));
    const children = new Map(items.map((item, index) => [String(index), item]));
    return { value: items.map(({ value }) => value), line, children };
  }

  private expandEntries(map: YAMLMap.Parsed, depth: number): Map<string, LocatedValue> {
    const entries = new Map<string, LocatedValue>();
    for (const pair of map.items) {
      const { value: key, line } = this.expand(pair.key, depth);
      if (typeof key !== 'string' || key === '__proto__') this.refuse(pair.key, 'not a valid key');
      const earlier = entries.get(key);
      if (earlier) this.refuse(pair.key, `duplicate key: line ${earlier.line} already sets it`);
      entries.set(key, { ...this.expand(pair.value, depth), line });
    }
    return applyMergeKeys(entries);
  }

  private expandScalar(node: Scalar.Parsed): Json {
    // YAML drops a lone "!", which would turn `when: ! args.safe` into its opposite.
    if (node.tag === '!') this.refuse(node, 'put text that starts with "!" in quotes');
    if (node.type === 'PLAIN' && /^[1-9]\d{0,2}\.000$/.test(node.source)) {
      this.refuse(
        node,
        'a number that ends in ".000" may mean thousands. Write it without the dot',
      );
    }
    // Digits after a zero or a plus are an identifier, which a number would shorten.
    const value = /^[0+]\d+$/.test(node.source) ? node.source : node.value;
    this.spend(typeof value === 'string' ? Buffer.byteLength(value) + 1 : 1, node);
    if (typeof value === 'number' && !Number.isFinite(value)) {
      this.refuse(node, 'a number must be finite. If this is text, put it in quotes');
    }
    return value as Json;
  }

  /** Only on the first visit, which follows the file's order: a name can be anchored again later. */
  private recordAnchor(node: ParsedNode): void {
    if (node.anchor === undefined || this.anchored.has(node)) return;
    this.anchored.add(node);
    this.anchors.set(node.anchor, node);
  }

  private resolveAlias(alias: Alias.Parsed): ParsedNode {
    const target = this.targets.get(alias) ?? this.anchors.get(alias.source);
    if (!target) this.refuse(alias, 'unknown alias. Put text that starts with "*" in quotes');
    this.targets.set(alias, target);
    return target;
  }

  private spend(bytes: number, node: ParsedNode): void {
    this.allowance.bytes -= bytes;
    this.allowance.values -= 1;
    if (this.allowance.bytes >= 0 && this.allowance.values >= 0) return;
    const limit =
      this.allowance.bytes < 0
        ? formatBytes(LIMITS.agentFileBytes)
        : `${LIMITS.agentFileValues.toLocaleString('en')} keys and values`;
    this.refuse(node, `is larger than the limit of ${limit} once its aliases are expanded`);
  }

  private refuse(node: ParsedNode, message: string): never {
    throw new UnreadableFileError(message, this.lineAt(node.range[0]));
  }
}

/** As YAML defines `<<`: a mapping's own keys win, then those of the earlier source. */
function applyMergeKeys(entries: Map<string, LocatedValue>): Map<string, LocatedValue> {
  const merge = entries.get(MERGE_KEY);
  if (!merge) return entries;
  entries.delete(MERGE_KEY);
  const sources = Array.isArray(merge.value) ? (merge.children?.values() ?? []) : [merge];
  for (const { value, children } of sources) {
    if (!children || Array.isArray(value)) {
      throw new UnreadableFileError('"<<" takes a mapping, or a list of mappings', merge.line);
    }
    for (const [key, child] of children) if (!entries.has(key)) entries.set(key, child);
  }
  return entries;
}
