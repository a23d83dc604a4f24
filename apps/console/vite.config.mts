import { defineConfig } from 'vite';
import { precompress } from './precompress.mts';

export default defineConfig({
  plugins: [precompress()],
  build: {
    outDir: '../../dist/apps/console',
    emptyOutDir: true,
    // The content security policy allows no data: URL.
    assetsInlineLimit: 0,
    rolldownOptions: { checks: { moduleLevelDirective: false } },
  },
});
