import { readFileSync } from 'node:fs';
import { parse } from 'dotenv';
import { isTypoOf } from './is-typo-of';
import { decodeText } from './decode-text';
import { SettingsError } from './settings-error';

/** A folder named .env is usually a Python environment, and none of our business. */
const NO_FILE = ['ENOENT', 'EISDIR'];

/** How cmd, PowerShell, csh and a YAML list start an assignment, which dotenv skips in silence. */
const OTHER_SHELLS = /^\s*((export|set\w*|-)\s+|\$(env:)?)?["']?/i;

/** A file of variables, which the user's own product may share. */
export class EnvFile {
  readonly variables: Record<string, string>;
  /** Each line, and the name that dotenv reads from it. */
  private readonly lines: { number: number; text: string; name?: string }[];

  constructor(text = '') {
    this.variables = parse(text);
    this.lines = text
      .split('\n')
      .map((text, at) => ({ number: at + 1, text, name: Object.keys(parse(text))[0] }));
  }

  static read(path: string): EnvFile {
    const text = decodeText(readBytes(path));
    // A NUL is what `>>` in Windows PowerShell adds to a UTF-8 file. A comment may be in any code page.
    const at = text.split('\n').findIndex((line) => /\0|^[^#]*\uFFFD/.test(line));
    if (at < 0) return new EnvFile(text);
    throw new SettingsError(
      `.env:${at + 1}: has a character that is not UTF-8. Save the file as UTF-8.`,
    );
  }

  /** Throws if a setting is unset, or has its value, because of a line that meant something else. */
  rejectTypo(name: string, value: string | undefined): void {
    for (const line of this.lines) {
      const fault = value === undefined && findFailedAttempt(name, line);
      if (fault) throw new SettingsError(`.env:${line.number}: ${fault}.`);
    }
    if (value === undefined || value !== this.variables[name]) return;
    const line = this.lines.findLast((line) => line.name === name);
    const fault = line && findMisreading(value, line.text);
    if (fault) throw new SettingsError(`.env:${line.number}: ${name} ${fault}.`);
  }
}

function findFailedAttempt(name: string, line: { text: string; name?: string }) {
  const typed = line.name ?? /^\w*/.exec(line.text.replace(OTHER_SHELLS, ''))?.[0] ?? '';
  if (typed === name) return `write this line as ${name}=VALUE`;
  if (!isTypoOf(name, typed)) return undefined;
  return `${typed} is not a setting. Did you mean ${name}? If not, add the line "${name}="`;
}

/** What dotenv takes without complaint, though a shell or Docker Compose reads it another way. */
function findMisreading(value: string, line: string): string | undefined {
  if (/^[“”„‘’«]/.test(value)) return 'is in typographic quotes. Use straight ones';
  if (/^["'`]/.test(value)) return 'must end at its closing quote';
  if (value && line.includes(`${value}#`)) return 'would end at its "#". Put it in quotes';
  if (!/\$[{(]/.test(value) || line.includes(`'${value}'`)) return undefined;
  return 'uses ${…} or $(…), which .env does not fill in. Write the value itself';
}

function readBytes(path: string): Buffer {
  try {
    return readFileSync(path);
  } catch (error) {
    const { code = 'unknown error' } = error as NodeJS.ErrnoException;
    if (NO_FILE.includes(code)) return Buffer.alloc(0);
    throw new SettingsError(`.env cannot be read (${code}).`);
  }
}
