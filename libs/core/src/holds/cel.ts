// The library is an ES module only, which a user's Jest cannot require. So the build replaces this
// file's output with a CommonJS bundle of it: see scripts/bundle-cel.mjs.
export { Environment } from '@marcbachmann/cel-js';
