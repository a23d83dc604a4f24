import type { ApolloServerPlugin, DocumentStore } from '@apollo/server';
import { type DocumentNode, visit } from 'graphql';
import { LRUCache } from 'lru-cache';

const LONG_CHARACTERS = 64 * 1024;
/** A parsed document takes up to 200 times the room of its text. */
const KEPT_CHARACTERS = 256 * 1024;

/** Each error searches the text for its line, so the errors of a long document go without. */
export function stripLocationsIfLong(document: DocumentNode): void {
  if ((document.loc?.end ?? 0) <= LONG_CHARACTERS) return;
  visit(document, { enter: (node) => void Reflect.deleteProperty(node, 'loc') });
}

export function createLongDocumentPlugin(): ApolloServerPlugin {
  const listener = {
    validationDidStart({ document }: { document: DocumentNode }) {
      stripLocationsIfLong(document);
      return Promise.resolve();
    },
  };
  return { requestDidStart: () => Promise.resolve(listener) };
}

/** Apollo's own store goes by a document's nodes, and overlooks the text that they keep alive. */
export function createDocumentStore(): DocumentStore {
  const documents = new LRUCache<string, DocumentNode>({ maxSize: KEPT_CHARACTERS });
  return {
    get: (key) => Promise.resolve(documents.get(key)),
    set(key, document) {
      if (document.loc) documents.set(key, document, { size: document.loc.end });
      return Promise.resolve();
    },
    delete: (key) => Promise.resolve(documents.delete(key)),
  };
}
