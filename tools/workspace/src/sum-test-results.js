// Prints the totals of the Jest result files that the test targets wrote, or that Nx restored from its cache.
import { globSync, readFileSync } from 'node:fs';

/** @type {(text: string) => Record<'numPassedTests' | 'numFailedTests' | 'numRuntimeErrorTestSuites', number>} */
const parseResult = JSON.parse;

let passedCount = 0;
let failedCount = 0;
for (const file of globSync('test-results/*.json')) {
  const result = parseResult(readFileSync(file, 'utf8'));
  passedCount += result.numPassedTests;
  // A test file that fails to load has no failed test, so it counts as one failure.
  failedCount += result.numFailedTests + result.numRuntimeErrorTestSuites;
}
console.log(`${passedCount} passed, ${failedCount} failed`);
