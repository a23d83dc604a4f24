import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { buildSchema, parse, validate } from 'graphql';
import { toText } from './graphql';
import { operations } from './operations';

const schema = buildSchema(
  readFileSync(join(__dirname, '../../../apps/api/schema.graphql'), 'utf8'),
);

// The compiler checks fields and variables, but not arguments.
test.each(Object.entries(operations))('the API accepts %s', (_name, document) => {
  expect(validate(schema, parse(toText(document)))).toEqual([]);
});
