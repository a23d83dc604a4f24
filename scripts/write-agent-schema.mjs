import { writeFileSync } from 'node:fs';
import { editorSchema } from '../dist/libs/definitions/src/schema/editor-schema.js';

writeFileSync(
  new URL('../schemas/agent.schema.json', import.meta.url),
  `${JSON.stringify(editorSchema(), null, 2)}\n`,
);
