import { readFileSync } from 'node:fs';
import { build } from 'vite';

const LIBRARY = 'node_modules/@marcbachmann/cel-js';

// Gives the built core a CommonJS copy of its one ES-only package, so that it loads under Jest.
await build({
  configFile: false,
  logLevel: 'warn',
  build: {
    lib: { entry: `${LIBRARY}/lib/index.js`, formats: ['cjs'], fileName: () => 'cel.js' },
    outDir: 'dist/libs/core/src/holds',
    emptyOutDir: false,
    minify: false,
    target: 'node20',
    rolldownOptions: {
      output: {
        exports: 'named',
        postBanner: `/*!\n${readFileSync(`${LIBRARY}/LICENSE`, 'utf8')}*/`,
      },
    },
  },
});
