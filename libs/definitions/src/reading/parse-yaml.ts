import { LIMITS } from '@holdpoint/core';
import {
  Composer,
  isScalar,
  Lexer,
  LineCounter,
  Parser,
  type Document,
  type ErrorCode,
} from 'yaml';
import { UnreadableFileError } from '../problems';
import { Expansion, createAllowance, TOO_DEEP, type LocatedValue } from './expansion';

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
