import { defineConfig } from 'vite';
import { precompress } from './precompress.mts';

export default defineConfig({
  plugins: [precompress()],
  resolve: { tsconfigPaths: true },
  build: {
    outDir: '../../dist/apps/console',
    emptyOutDir: true,
    // A test holds the first screen to its budget.
    chunkSizeWarningLimit: 800,
    // The content security policy allows no data: URL.
    assetsInlineLimit: 0,
    rolldownOptions: { checks: { moduleLevelDirective: false } },
  },
});
