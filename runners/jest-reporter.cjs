const { writeProgress } = require('./progress.cjs');

/**
 * Reports files only. jest-circus-runner.cjs reports tests, because a reporter receives their events too
 * late.
 */
module.exports = class ProgressReporter {
  onTestFileStart({ path }) {
    writeProgress('start', path);
  }

  onTestFileResult({ path }) {
    writeProgress('end', path);
  }
};
