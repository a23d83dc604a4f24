const { default: Sequencer } = require('@jest/test-sequencer');

/** Short files that take long. A first run knows only sizes, and would leave them to the end. */
const isLong = ({ path }) => /(chaos|crash-points|resume)\.spec\.ts$/.test(path);

module.exports = class extends Sequencer {
  sort(tests) {
    return super.sort(tests).sort((a, b) => isLong(b) - isLong(a));
  }
};
