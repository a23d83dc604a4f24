// Sums up the file that `jest --json --outputFile` wrote, and the output of the package test.
import { readFileSync } from 'node:fs';

const [jestResults, packageOutput] = process.argv
  .slice(2)
  .map((path) => readFileSync(path, 'utf8'));
if (jestResults === '') {
  console.log('The tests did not run.');
  process.exit(1);
}

const countInPackage = (outcome) => packageOutput.match(`ℹ ${outcome} (\\d+)`)?.[1];

// Tests that could not load have no results, so they count as one failure.
const { numPassedTests, numFailedTests, numRuntimeErrorTestSuites } = JSON.parse(jestResults);
const passed = numPassedTests + Number(countInPackage('pass') ?? 0);
const failed = numFailedTests + numRuntimeErrorTestSuites + Number(countInPackage('fail') ?? 1);
console.log(`${passed} passed, ${failed} failed`);
