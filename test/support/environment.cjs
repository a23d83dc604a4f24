const { TestEnvironment } = require('jest-environment-node');

/** Lends tests Node's own `require`, whose cache outlives a test file. See `built-lib.ts`. */
module.exports = class extends TestEnvironment {
  constructor(...args) {
    super(...args);
    this.global.requireOutsideJest = require;
  }
};
