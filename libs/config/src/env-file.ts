import { readFileSync } from 'node:fs';
import { parse } from 'dotenv';
import { isSlipFor } from './is-slip-for';
import { savedText } from './saved-text';
import { SettingsError } from './settings-error';

/** A folder named .env is usually a Python environment, and none of our business. */
const NO_FILE = ['ENOENT', 'EISDIR'];

/** The name that a line is about, also in the syntax of cmd, PowerShell, csh or a YAML list. */
const SUBJECT = /^\s*(?:(?:export|set|setx|setenv|-)\s+|\$env:|\$)?["']?([\w.-]+)\s*[=:]?\s*(.*)/is;

/** What dotenv takes without complaint, though a shell or Docker Compose reads it another way. */
const DOUBTS: [typed: RegExp, advice: string][] = [
  [/^[“”„‘’«]/, 'is in typographic quotes. Use straight ones'],
  [/^(["'`])(?!.*\1\s*(#.*)?$)/, 'must end at its closing quote'],
  [/^(?!["'`])[^#]*[^\s#]#/, 'would end at its "#". Put it in quotes'],
  [/^(?!')[^#]*\$[{(]/, 'uses ${…} or $(…), which .env does not fill in. Write the value itself'],
];

/** A file of variables, which the user's own product may share. */
export class EnvFile {
  readonly variables: Record<string, string>;
  private readonly lines: { number: number; name: string; typed: string }[];

  constructor(text = '') {
    this.variables = parse(text);
    this.lines = text.split('\n').flatMap((line, at) => {
      const [, name, typed = ''] = SUBJECT.exec(line) ?? [];
      return name === undefined ? [] : { number: at + 1, name, typed };
    });
  }

  static read(path: string): EnvFile {
    const text = savedText(bytesOf(path));
    // A NUL is what `>>` in Windows PowerShell adds to a UTF-8 file. A comment may be in any code page.
    const at = text.split('\n').findIndex((line) => /\0|^[^#]*\uFFFD/.test(line));
    if (at < 0) return new EnvFile(text);
    throw new SettingsError(
      `.env:${at + 1}: has a character that is not UTF-8. Save the file as UTF-8.`,
    );
  }

  /** Throws if a setting's value, or its lack of one, comes from a line that meant something else. */
  refuseSlip(name: string, value: string | undefined): void {
    if (value === undefined) this.refuseAttemptAt(name);
    else if (value === this.variables[name]) this.refuseDoubtfulValue(name);
  }

  private refuseAttemptAt(name: string): void {
    const line = this.lines.find((line) => isSlipFor(name, line.name));
    if (!line) return;
    throw new SettingsError(
      line.name === name
        ? `.env:${line.number}: write this line as ${name}=VALUE.`
        : `.env:${line.number}: ${line.name} is not a setting. Did you mean ${name}? If not, add the line "${name}=".`,
    );
  }

  private refuseDoubtfulValue(name: string): void {
    const line = this.lines.findLast((line) => line.name === name);
    const [, advice] = DOUBTS.find(([doubt]) => doubt.test(line?.typed ?? '')) ?? [];
    if (line && advice) throw new SettingsError(`.env:${line.number}: ${name} ${advice}.`);
  }
}

function bytesOf(path: string): Buffer {
  try {
    return readFileSync(path);
  } catch (error) {
    const { code = 'unknown error' } = error as NodeJS.ErrnoException;
    if (NO_FILE.includes(code)) return Buffer.alloc(0);
    throw new SettingsError(`.env cannot be read (${code}).`);
  }
}
