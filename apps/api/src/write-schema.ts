import { writeFile } from 'node:fs/promises';
import { NestFactory } from '@nestjs/core';
import { GraphQLSchemaBuilderModule, GraphQLSchemaFactory } from '@nestjs/graphql';
import { lexicographicSortSchema, printSchema } from 'graphql';
import * as resolvers from './resolvers';

const HEADER = '# Generated from the resolvers by `npm run schema`.\n\n';

/** Reads only decorators, so it needs no database. */
async function writeSchema(path: string): Promise<void> {
  const app = await NestFactory.createApplicationContext(GraphQLSchemaBuilderModule, {
    logger: ['error'],
  });
  const schema = await app.get(GraphQLSchemaFactory).create(Object.values(resolvers));
  await writeFile(path, `${HEADER}${printSchema(lexicographicSortSchema(schema))}\n`);
  await app.close();
}

void writeSchema('apps/api/schema.graphql');
