import { createHash } from 'node:crypto';
import { existsSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { readIfPresent, writePrivate } from '../../local/private-file';
import { FolderInUse, lockFolder, type DataFolder } from '../../local/up/data-folder';

const INDEX = 'conversations';

/**
 * The data of the chats with one agent path. A folder serves one server at a time, so chats that
 * are open together take one each, and each folder lists the conversations that it holds.
 */
export class ChatFolders {
  readonly #root: string;

  constructor(dataDir: string, agentPath: string) {
    const real = realpathSync(agentPath);
    const home = /^config\.(ya?ml|json)$/i.test(basename(real)) ? dirname(real) : real;
    const digest = createHash('sha256').update(home).digest('hex').slice(0, 12);
    this.#root = join(
      dataDir,
      'chats',
      `${basename(home).replace(/\W/g, '-').slice(0, 40)}-${digest}`,
    );
  }

  lockAny(): DataFolder {
    for (let number = 1; ; number++) {
      const folder = lockIfFree(this.#numbered(number));
      if (folder) return folder;
    }
  }

  findByConversation(conversationId: string): string | undefined {
    return this.#used().find((folder) => listConversations(folder).includes(conversationId));
  }

  findLastUsed(): string | undefined {
    const usedAt = (folder: string) => statSync(join(folder, INDEX)).mtimeMs;
    return this.#used().sort((one, other) => usedAt(other) - usedAt(one))[0];
  }

  #used(): string[] {
    const folders: string[] = [];
    while (existsSync(this.#numbered(folders.length + 1))) {
      folders.push(this.#numbered(folders.length + 1));
    }
    return folders.filter((folder) => existsSync(join(folder, INDEX)));
  }

  #numbered(number: number): string {
    return join(this.#root, String(number));
  }
}

export function lockIfFree(path: string): DataFolder | undefined {
  try {
    return lockFolder(path);
  } catch (error) {
    if (error instanceof FolderInUse) return undefined;
    throw error;
  }
}

export function recordUse(folder: string, conversationId: string): void {
  const ids = new Set([...listConversations(folder), conversationId]);
  writePrivate(join(folder, INDEX), [...ids].join('\n'));
}

function listConversations(folder: string): string[] {
  return readIfPresent(join(folder, INDEX))?.split('\n') ?? [];
}
