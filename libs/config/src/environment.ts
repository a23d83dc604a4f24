import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, resolve } from 'node:path';
import { EnvFile } from './env-file';
import { SettingsError } from './settings-error';

/** Typed readers over variables. Each gives undefined for one that is unset or empty. */
export class Environment {
  constructor(
    readonly variables: NodeJS.ProcessEnv,
    private readonly file = new EnvFile(),
  ) {}

  /** Adds `.env` to the process's own variables, so that the code of tools sees it too. */
  static load(): Environment {
    const file = EnvFile.read('.env');
    for (const [name, value] of Object.entries(file.variables)) process.env[name] ??= value;
    return new Environment(process.env, file);
  }

  with(overrides: Record<string, string>): Environment {
    return new Environment({ ...this.variables, ...overrides }, this.file);
  }

  /** `HOLDPOINT_NAME` where that is present, even empty, which leaves NAME to the user's product. */
  ownName(name: string): string {
    const prefixed = `HOLDPOINT_${name}`;
    return this.setting(prefixed) === undefined ? name : prefixed;
  }

  /** As it is, for a variable that is not one of Holdpoint's settings. */
  verbatim(name: string): string | undefined {
    const value = Object.hasOwn(this.variables, name) ? this.variables[name] : undefined;
    return value === '' ? undefined : value;
  }

  text(name: string): string | undefined {
    const value = this.setting(name)?.trim();
    return value === '' ? undefined : value;
  }

  list(name: string, separator: string | RegExp): string[] {
    const items = this.text(name)?.split(separator) ?? [];
    return items.map((item) => item.trim()).filter((item) => item !== '');
  }

  integer(name: string, min: number, max: number): number | undefined {
    const text = this.text(name);
    if (text === undefined) return undefined;
    const value = Number(text);
    if (/^\d+$/.test(text) && value >= min && value <= max) return value;
    throw new SettingsError(`${name} must be a whole number from ${min} to ${max}.`);
  }

  choice<Choice extends string>(name: string, choices: readonly Choice[]): Choice | undefined {
    const text = this.text(name)?.toLowerCase();
    const choice = choices.find((candidate) => candidate === text);
    if (text === choice) return choice;
    throw new SettingsError(`${name} must be one of ${choices.join(', ')}.`);
  }

  url(name: string, schemes: string[]): string | undefined {
    const text = this.text(name)?.replace(/^\w+:/, (scheme) => scheme.toLowerCase());
    if (text === undefined) return undefined;
    const prefixes = schemes.map((scheme) => `${scheme}://`);
    if (URL.canParse(text) && prefixes.some((prefix) => text.startsWith(prefix))) return text;
    throw new SettingsError(
      `${name} must be a URL that starts with ${prefixes.join(' or ')}. ` +
        'Percent-encode any special characters in its password.',
    );
  }

  path(name: string): string | undefined {
    const text = this.text(name);
    return text && absolute(text);
  }

  existingPaths(name: string): string[] {
    return this.list(name, delimiter).map((path) => {
      if (existsSync(absolute(path))) return absolute(path);
      throw new SettingsError(`${name} names ${JSON.stringify(path)}, which does not exist.`);
    });
  }

  private setting(name: string): string | undefined {
    this.file.rejectTypo(name, this.variables[name]);
    return this.variables[name];
  }
}

/** No shell has expanded the "~" of a path in .env. */
function absolute(path: string): string {
  return resolve(path.replace(/^~(?=$|\/)/, homedir));
}
