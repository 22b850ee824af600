// Mocha takes one reporter, and creates it after the test files have loaded, so this observes its emitters instead.
const { createRequire } = require('node:module');
const path = require('node:path');
const { writeProgress } = require('./progress.cjs');

const { Runner, Suite } = createRequire(path.resolve('package.json'))('mocha');

observeEvents(Suite, {
  'pre-require': (_context, file) => file && writeProgress('start', file),
  'post-require': (_context, file) => file && writeProgress('end', file),
});
observeEvents(Runner, {
  suite: ({ file }) => file && writeProgress('start', file),
  'suite end': ({ file }) => file && writeProgress('end', file),
  test: (test) => test.file && writeProgress('start', test.file, test.fullTitle()),
  'test end': (test) => test.file && writeProgress('end', test.file, test.fullTitle()),
});

function observeEvents({ prototype }, listeners) {
  const { emit } = prototype;
  prototype.emit = function (event, ...args) {
    listeners[event]?.(...args);
    return emit.call(this, event, ...args);
  };
}
