// gql.tada types a field that the schema lacks as `unknown`. This makes it an error that names it.
import type { Json } from '@holdpoint/contract';
import type { ResultOf } from 'gql.tada';
import { gql } from '../../libs/client/src/graphql';
import type { operations } from '../../libs/client/src/operations';

type UnknownFields<Data> = Json extends Data
  ? never
  : Data extends (infer Item)[]
    ? UnknownFields<Item>
    : Data extends object
      ? {
          [Key in keyof Data]-?: unknown extends Data[Key] ? Key : UnknownFields<Data[Key]>;
        }[keyof Data]
      : never;

declare function findUnknownFields<Document>(document: Document): UnknownFields<ResultOf<Document>>;
declare const anyOperation: (typeof operations)[keyof typeof operations];

findUnknownFields(anyOperation) satisfies never;

// @ts-expect-error A secret has no colour.
findUnknownFields(gql('{ viewer { organization { secrets { name colour } } } }')) satisfies never;
