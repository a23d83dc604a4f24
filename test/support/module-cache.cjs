// Preloaded into the processes under test, which spend most of their start finding and compiling
// some 3,000 modules. The first process of each command saves that work for the later ones.
// Node 22 can keep compiled code by itself (NODE_COMPILE_CACHE), but Node 20 cannot.
const { existsSync, readFileSync, realpathSync, renameSync, writeFileSync } = require('node:fs');
const Module = require('node:module');
const { dirname, join } = require('node:path');
const { cachedDataVersionTag, deserialize, serialize } = require('node:v8');
const { Script } = require('node:vm');

const SAVE_AFTER_MS = 2000;

/** These stay as they are during a test run, and the cache lasts no longer. */
const FOLDERS = ['dist', 'node_modules'].map((name) =>
  realpathSync(join(__dirname, '../..', name)),
);
const isUnchanging = (path) => FOLDERS.some((folder) => path?.startsWith(folder));

const command = process.argv[2]?.match(/^\w+$/) ?? process.argv[1]?.match(/\w+(?=\/src\/main)/);
const file = join(process.env.TEST_MODULE_CACHE, `${command}-${cachedDataVersionTag()}`);
const { paths, code } = existsSync(file)
  ? deserialize(readFileSync(file))
  : { paths: new Map(), code: new Map() };
const unsaved = new Map();

const resolve = Module._resolveFilename;
Module._resolveFilename = function (request, parent, isMain, options) {
  if (options || !isUnchanging(parent?.filename)) return resolve.apply(this, arguments);
  const key = `${parent.path}\0${request}`;
  const path = paths.get(key) ?? resolve.apply(this, arguments);
  if (isUnchanging(path)) paths.set(key, path);
  return path;
};

const compile = Module.prototype._compile;
Module.prototype._compile = function (source, filename, format) {
  // A script can be no ES module, call no import() and have no shebang.
  const isScript = format !== 'module' && !/\bimport\(|^(#!|import |export )/m.test(source);
  if (!isScript || !isUnchanging(filename)) return compile.apply(this, arguments);
  const script = new Script(Module.wrap(source), { filename, cachedData: code.get(filename) });
  if (!code.has(filename)) unsaved.set(filename, script);
  const scope = [this.exports, Module.createRequire(filename), this, filename, dirname(filename)];
  return script.runInThisContext().apply(this.exports, scope);
};

/** Called late, so that the functions which a start compiles on their first call are included. */
function save() {
  if (unsaved.size === 0) return;
  for (const [filename, script] of unsaved) code.set(filename, script.createCachedData());
  unsaved.clear();
  writeFileSync(`${file}.${process.pid}`, serialize({ paths, code }));
  renameSync(`${file}.${process.pid}`, file);
}

setTimeout(save, SAVE_AFTER_MS).unref();
process.on('exit', save);
