import { createHash } from 'node:crypto';
import { existsSync, realpathSync, statSync } from 'node:fs';
import { resolve, basename, dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { loadLocalSettings } from '@holdpoint/config';
import { diskFiles, formatProblem, loadAgents, overrideModel } from '@holdpoint/definitions';
import { readIfPresent, writePrivate } from '../../local/private-file';
import { findLocalServer, type LocalServer } from '../../local/server-file';
import { type DataFolder, FolderInUse, lockFolder } from '../../local/up/data-folder';
import { ShutdownStack } from '../../local/up/shutdown-stack';
import { openSession } from '../../remote/session';
import type { ChatOptions } from '../options';
import type { ServerConnection } from '../server-connection';
import { OWN_SERVER, startChatServer } from './chat-server';

const LOOK_AGAIN_MS = 100;

const INDEX = 'conversations';

/** Returns at once, while the server starts. A mistake in the files stops it before that. */
export function connectLocally(
  path: string,
  { model, resume, continue: continues }: ChatOptions,
  announce: (progress: string) => void,
): ServerConnection {
  const settings = loadLocalSettings({
    ...OWN_SERVER,
    HOLDPOINT_AGENTS: resolve(path),
    ...(model !== undefined && { HOLDPOINT_MODEL: model, HOLDPOINT_BACKEND: '' }),
  });
  const { agents, backends, errors, warnings } = loadAgents([path], diskFiles);
  if (errors.length > 0) throw new Error(errors.map(formatProblem).join('\n'));
  for (const warning of warnings) announce(formatProblem(warning));
  const definitions = agents.map(({ definition }) =>
    model
      ? overrideModel(definition, model, { backends, variable: settings.variable })
      : definition,
  );

  const folders = new ChatFolders(settings.dataDir, path);
  const earlier =
    resume === undefined ? continues && folders.findLastUsed() : folders.findByConversation(resume);
  if (resume !== undefined && !earlier) throw new Error(`${path} has no conversation ${resume}.`);

  const lifetime = new ShutdownStack();
  let home = '';
  const start = (folder: DataFolder) => {
    home = folder.path;
    lifetime.defer(folder.release);
    return startChatServer(settings, folder.path, lifetime, announce);
  };
  /** The chat that holds the folder may be starting or stopping. */
  const startOrJoin = async (wanted: string): Promise<LocalServer> => {
    home = wanted;
    for (;;) {
      const folder = lockIfFree(wanted);
      if (folder) return start(folder);
      const running = findLocalServer(wanted);
      if (!running) {
        await sleep(LOOK_AGAIN_MS, undefined, { signal: lifetime.signal });
        continue;
      }
      if (model) throw new Error('Another chat serves this conversation. Close it to use --model.');
      announce('Another chat serves this conversation. This one works while that one is open.');
      return running;
    }
  };

  const server = earlier ? startOrJoin(earlier) : start(folders.lockAny());
  return {
    client: server.then(({ url, token }) => openSession({ server: url, token }).client),
    address: [path, ...(model === undefined ? [] : ['--model', model])],
    agents: () => Promise.resolve(definitions),
    remember: (conversationId) => recordUse(home, conversationId),
    leave: () => lifetime.end(),
  };
}

/**
 * The data of the chats with one agent path. A folder serves one server at a time, so chats that
 * are open together take one each, and each folder lists the conversations that it holds.
 */
class ChatFolders {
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

function lockIfFree(path: string): DataFolder | undefined {
  try {
    return lockFolder(path);
  } catch (error) {
    if (error instanceof FolderInUse) return undefined;
    throw error;
  }
}

function recordUse(folder: string, conversationId: string): void {
  const ids = new Set([...listConversations(folder), conversationId]);
  writePrivate(join(folder, INDEX), [...ids].join('\n'));
}

function listConversations(folder: string): string[] {
  return readIfPresent(join(folder, INDEX))?.split('\n') ?? [];
}
