// Sums up the file that `jest --json --outputFile` wrote.
import { readFileSync } from 'node:fs';

const text = readFileSync(process.argv[2], 'utf8');
if (text === '') {
  console.log('The tests did not run.');
  process.exit(1);
}

// A file that cannot load has no tests to fail, so it counts as one failure.
const { numPassedTests, numFailedTests, numRuntimeErrorTestSuites } = JSON.parse(text);
console.log(`${numPassedTests} passed, ${numFailedTests + numRuntimeErrorTestSuites} failed`);
