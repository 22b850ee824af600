import { availableParallelism } from 'node:os';
import path from 'node:path';
import { run } from 'node:test';
import { forwardProgress } from './progress.cjs';

const MAX_MESSAGE_LENGTH = 8000;
const TIMEOUT_FAILURES = ['testTimeoutFailure', 'cancelledByParent'];
const flushProgress = forwardProgress();
const [directoriesJson, ...pendingFiles] = process.argv.slice(2);
/**
 * The workspaces that have a test script, outermost first. Their tests run with the workspace as working
 * directory.
 */
const workspaceDirectories = JSON.parse(directoriesJson);
const writeEvent = (line) => process.stdout.write(`${JSON.stringify(line)}\n`);

/** Runs each file separately, because an event names the file that called `test()`, which may be a helper. */
async function runFile(file) {
  const absolutePath = path.resolve(file);
  const cwd = path.resolve(
    workspaceDirectories.findLast((directory) => file.startsWith(`${directory}/`)) ?? '.',
  );
  const names = [];
  let stderr = '';
  writeEvent({ event: 'start', file });
  for await (const { type, data } of run({ files: [absolutePath], cwd })) {
    if (type === 'test:stdout' || type === 'test:stderr') process.stderr.write(data.message);
    if (type === 'test:stderr') stderr = (stderr + data.message).slice(-MAX_MESSAGE_LENGTH);
    if (type === 'test:diagnostic' && data.message.startsWith('Error: ')) stderr += `${data.message}\n`;
    if (type === 'test:start') names.splice(data.nesting, Infinity, data.name);
    if (type !== 'test:pass' && type !== 'test:fail') continue;

    const { error, type: kind } = data.details;
    const name = [...names.slice(0, data.nesting), data.name].join(' > ');
    if (data.nesting === 0 && path.resolve(cwd, data.name) === absolutePath) {
      // Node counts a file that reported no test as one test that passed.
      if (error) writeEvent({ event: 'broken', file, message: stderr || error.message, stack: stderr });
    } else if (kind !== 'suite') {
      writeEvent({
        event: 'test',
        file,
        name,
        outcome: getOutcome(data),
        ...(error && describeFailure(error, data)),
      });
    } else if (error && !['subtestsFailed', 'expectedFailure'].includes(error.failureType)) {
      writeEvent({ event: 'broken', file, ...describeFailure(error, data) });
    }
  }
  flushProgress();
  writeEvent({ event: 'end', file });
}

/** Node reports an expected failure as a pass. */
function getOutcome({ skip = false, todo = false, expectFailure = false, details }) {
  if (skip !== false || todo !== false) return 'skipped';
  if (details.error) return 'failed';
  return expectFailure === false ? 'passed' : 'skipped';
}

function describeFailure(error, { file, line }) {
  const cause = error.cause ?? error;
  const message = String(cause.message ?? cause).slice(0, MAX_MESSAGE_LENGTH);
  const timedOut = TIMEOUT_FAILURES.includes(error.failureType);
  return { message, timedOut, stack: `${String(cause.stack).slice(-MAX_MESSAGE_LENGTH)}\n${file}:${line}` };
}

await Promise.all(
  Array.from({ length: Math.max(availableParallelism() - 1, 1) }, async () => {
    while (pendingFiles.length > 0) await runFile(pendingFiles.shift());
  }),
);
writeEvent({ event: 'done' });
