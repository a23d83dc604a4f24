import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { readIfPresent, readRecord, writePrivate } from '../local/private-file';

interface Login {
  server: string;
  token: string;
}

/** The tokens that `holdpoint login` has kept, each for one server. */
export class Logins {
  readonly #file: string;

  constructor(private readonly dataDir: string) {
    this.#file = join(dataDir, 'logins.json');
  }

  findLatestServer(): string | undefined {
    return this.#read().at(-1)?.server;
  }

  findToken(url: string): string | undefined {
    return this.#read().find(({ server }) => server === normalizeUrl(url))?.token;
  }

  keep(url: string, token: string): void {
    this.#write([...this.#allBut(url), { server: normalizeUrl(url), token }]);
  }

  /** False if there was nothing to forget. */
  forget(url: string): boolean {
    if (this.findToken(url) === undefined) return false;
    this.#write(this.#allBut(url));
    return true;
  }

  #allBut(url: string): Login[] {
    return this.#read().filter(({ server }) => server !== normalizeUrl(url));
  }

  #read(): Login[] {
    // Not JSON.parse, whose error would quote the file, tokens included.
    const logins: unknown = readIfPresent(this.#file) === undefined ? [] : readRecord(this.#file);
    if (Array.isArray(logins) && logins.every(isLogin)) return logins;
    throw new Error(`${this.#file} is damaged. Delete it, and log in again.`);
  }

  #write(logins: Login[]): void {
    mkdirSync(this.dataDir, { recursive: true, mode: 0o700 });
    writePrivate(this.#file, JSON.stringify(logins, null, 2));
  }
}

/** The path counts, because one host can serve several products. */
function normalizeUrl(url: string): string {
  if (!URL.canParse(url)) return url;
  const { origin, pathname } = new URL(url);
  return origin + pathname.replace(/(\/graphql)?\/?$/, '');
}

function isLogin(value: unknown): value is Login {
  const { server, token } = (value ?? {}) as Partial<Login>;
  return typeof server === 'string' && typeof token === 'string';
}
