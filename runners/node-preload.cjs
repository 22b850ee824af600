// Loaded into each process in which node:test runs a test file.
const { subscribe } = require('node:diagnostics_channel');
const { writeSync } = require('node:fs');

// A child process of a test inherits the flag that loads this file, and may exit with any code.
if (process.env.NODE_TEST_CONTEXT && !process.env.GROUNDWORK_TEST_FILE) {
  process.env.GROUNDWORK_TEST_FILE = '1';
  failOnEarlyExit();
  reportProgress(process.argv[1]);
}

/**
 * Fails a file that calls process.exit(0), after which Node's runner would report the completed tests and no
 * failure.
 */
function failOnEarlyExit() {
  let isEventLoopEmpty = false;
  process.on('beforeExit', () => (isEventLoopEmpty = true));
  process.on('exit', (code) => {
    if (isEventLoopEmpty || code !== 0) return;
    writeSync(2, `${new Error('The process exited before its tests had finished.').stack}\n`);
    process.reallyExit(1);
  });
}

function reportProgress(file) {
  const { writeProgress } = require('./progress.cjs');
  for (const event of ['start', 'end']) {
    subscribe(`tracing:node.test:${event}`, ({ name, type }) => {
      if (type === 'test' && name !== '<root>') writeProgress(event, file, name);
    });
  }
}
