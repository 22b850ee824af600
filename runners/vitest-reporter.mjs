import { writeProgress } from './progress.cjs';

/** Reports files only: Vitest throttles the events of single tests, so a busy loop would be attributed to an earlier one. */
export default class ProgressReporter {
  onInit(vitest) {
    this.vitest = vitest;
  }

  onTestModuleQueued({ moduleId }) {
    writeProgress('start', moduleId);
  }

  onTestModuleEnd({ moduleId }) {
    writeProgress('end', moduleId);
  }

  onTestRunEnd() {
    correctResults(this.vitest.state.getFiles());
  }

  /** The name of `onTestRunEnd` before Vitest 3. */
  onFinished() {
    this.onTestRunEnd();
  }
}

/**
 * The JSON reporter, which runs after this one, does not tell `test.fails` from a test that passed. It also reports
 * only an error's stack, which for a timeout lacks the message before Vitest 5.
 */
function correctResults(tasks = []) {
  for (const task of tasks) {
    if (task.fails && task.result?.state === 'pass') task.result.state = 'skip';
    for (const error of task.result?.errors ?? [])
      if (error.stack?.includes(error.message) === false)
        error.stack = `Error: ${error.message}\n${error.stack}`;
    correctResults(task.tasks);
  }
}
