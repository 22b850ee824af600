// Wraps Jest's default test runner, whose events are synchronous and say which tests are marked as failing.
const { writeProgress } = require('./progress.cjs');

const runTestFile = require(process.env.GROUNDWORK_JEST_CIRCUS);

module.exports = (globalConfig, config, environment, runtime, file, ...rest) => {
  const handleTestEvent = environment.handleTestEvent?.bind(environment);
  environment.handleTestEvent = (event, state) => {
    const { name, test } = event;
    if (name === 'test_start') writeProgress('start', file, test.name);
    if (['test_done', 'test_skip', 'test_todo'].includes(name)) writeProgress('end', file, test.name);
    if (name === 'test_done' && test.failing && test.errors.length === 0) test.status = 'skip';
    return handleTestEvent?.(event, state);
  };
  return (runTestFile.default ?? runTestFile)(globalConfig, config, environment, runtime, file, ...rest);
};
