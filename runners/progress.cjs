// Progress events go through a file, with synchronous writes: a test that blocks its event loop flushes no stream.
const { Buffer } = require('node:buffer');
const { openSync, readFileSync, writeSync } = require('node:fs');
const { tmpdir } = require('node:os');
const path = require('node:path');
const { setInterval } = require('node:timers');

const FORWARD_INTERVAL_MS = 20;
// The file is opened at load time and `writeSync` is captured, because a test may mock node:fs.
const descriptor = openSync(path.join(tmpdir(), '.groundwork-progress'), 'a+');
const root = process.env.GROUNDWORK_PROJECT_ROOT;

/** Records that a file, or with `name` one of its tests, has reached `event`: "start" or "end". */
exports.writeProgress = (event, file, name) => {
  try {
    writeSync(descriptor, `${JSON.stringify({ event, file: path.relative(root, file), name })}\n`);
  } catch {
    // Ignored, so that a test that replaces Node's file system bindings does not fail here.
  }
};

/** Copies the events of the runner's child processes to its report. Returns a function that flushes the remainder. */
exports.forwardProgress = () => {
  process.env.GROUNDWORK_PROJECT_ROOT = process.cwd();
  let pending = Buffer.alloc(0);
  const flush = () => {
    pending = Buffer.concat([pending, readFileSync(descriptor)]);
    const length = pending.lastIndexOf('\n') + 1;
    if (length > 0) process.stdout.write(pending.subarray(0, length));
    pending = pending.subarray(length);
  };
  setInterval(flush, FORWARD_INTERVAL_MS).unref();
  return flush;
};
