import {
  type Attachment,
  listAttachments,
  LIMITS,
  type Message,
  type Model,
  type ModelOutcome,
  type Started,
} from '@holdpoint/core';
import { FileEntity, retryWhileDatabaseIsDown } from '@holdpoint/database';
import { Periodic } from '@holdpoint/queue';
import { readContent, removeUnused, computeSha256 } from '@holdpoint/run-store';
import { Injectable } from '@nestjs/common';
import { InjectRepository } from '@nestjs/typeorm';
import { DataSource, Raw, Repository } from 'typeorm';

/** What workers do with files. */
@Injectable()
export class RunFiles {
  constructor(
    private readonly database: DataSource,
    @InjectRepository(FileEntity) private readonly files: Repository<FileEntity>,
  ) {}

  /** The model, with the content of each file put into its requests and checked against the record. */
  serve(model: Model, organizationId: string, start: Started): Model {
    return {
      retries: model.retries,
      answer: async (request, stream) => {
        const contents = new Map<Attachment, Buffer | undefined>();
        for (const file of selectNewestThatFit(request.messages)) {
          const content = await retryWhileDatabaseIsDown(() =>
            readContent(this.database, organizationId, file),
          );
          if (!isAsRecorded(file, content, start)) return toAlteredFileOutcome(file);
          contents.set(file, content);
        }
        if (contents.size === 0) return model.answer(request, stream);
        const messages = request.messages.map((message) => attachContents(message, contents));
        return model.answer({ ...request, messages }, stream);
      },
    };
  }

  /** Removes uploads that no run took in time. */
  @Periodic({ name: 'sweep of unused uploads' })
  async sweep(): Promise<void> {
    const expired = await this.files.find({
      select: { id: true },
      where: { expiresAt: Raw((column) => `${column} < now()`) },
      order: { expiresAt: 'ASC' },
      take: 100,
    });
    const ids = expired.map(({ id }) => id);
    if (ids.length > 0) await this.database.transaction((manager) => removeUnused(manager, ids));
  }
}

/** A long conversation would otherwise outgrow the worker's memory and the provider's limit. */
function selectNewestThatFit(messages: Message[]): Attachment[] {
  let bytes = 0;
  return messages
    .flatMap((message) => (message.role === 'user' ? (message.files ?? []) : []))
    .reverse()
    .filter(({ size }) => (bytes += size) <= LIMITS.attachedBytes);
}

/** An earlier turn's file may be gone, since that turn can be erased while this one runs. */
function isAsRecorded(file: Attachment, content: Buffer | undefined, start: Started): boolean {
  if (content) return computeSha256(content) === file.sha256;
  return !listAttachments(start).some(({ id }) => id === file.id);
}

function attachContents(message: Message, contents: Map<Attachment, Buffer | undefined>): Message {
  if (message.role !== 'user' || !message.files) return message;
  const files = message.files.map((file) => ({ ...file, content: contents.get(file) }));
  return { ...message, files };
}

function toAlteredFileOutcome({ id }: Attachment): ModelOutcome {
  const message = `The stored file ${id} does not match the hash in the run's record.`;
  return { kind: 'failed', failure: { code: 'file_altered', message } };
}
