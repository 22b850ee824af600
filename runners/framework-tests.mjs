// Runs the project's Vitest, Jest or Mocha, and converts its report to events. The framework discovers the
// test files.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { forwardProgress } from './progress.cjs';

const MAX_MESSAGE_LENGTH = 8000;
/**
 * Matches the message that Vitest, Jest and Mocha give a test or hook that exceeded the framework's timeout.
 */
const TIMEOUT_MESSAGE =
  /^\w*Error: ((Test|Hook) timed out in |thrown: "Exceeded timeout of |Timeout of \d+ms exceeded)/m;
const [framework, commandsJson] = process.argv.slice(2);
const reportPath = path.join(tmpdir(), 'report.json');
const resolveSibling = (name) => path.join(import.meta.dirname, name);

const [options, parseReport] = {
  vitest: [
    [
      ...['--run', '--reporter=default', `--reporter=${resolveSibling('vitest-reporter.mjs')}`],
      ...['--reporter=json', `--outputFile.json=${reportPath}`],
    ],
    parseJestReport,
  ],
  jest: [
    [
      ...['--ci', '--watch=false', '--watchAll=false', '--no-watchman', '--forceExit'],
      ...['--reporters=default', `--reporters=${resolveSibling('jest-reporter.cjs')}`],
      ...['--json', `--outputFile=${reportPath}`],
    ],
    parseJestReport,
  ],
  mocha: [
    [
      ...['--exit', '--full-trace', `--require=${resolveSibling('mocha-preload.cjs')}`],
      ...['--reporter=json', `--reporter-option=output=${reportPath}`],
    ],
    parseMochaReport,
  ],
}[framework];

/** Vitest writes Jest's format. */
function* parseJestReport({ testResults }) {
  for (const { name: file, status, message, assertionResults: tests } of testResults) {
    for (const { ancestorTitles, title, status: outcome, failureMessages } of tests) {
      const name = [...ancestorTitles, title].filter(Boolean).join(' > ');
      const hasRun = outcome === 'passed' || outcome === 'failed';
      yield {
        event: 'test',
        file,
        name,
        outcome: hasRun ? outcome : 'skipped',
        stack: failureMessages?.join('\n'),
      };
    }
    if (status === 'failed' && !tests.some((test) => test.status === 'failed'))
      yield { event: 'broken', file, stack: message || 'The test file failed outside its tests.' };
  }
}

function* parseMochaReport({ tests, passes, failures, pending }) {
  const getTestKey = ({ file, fullTitle }) => `${file}\n${fullTitle}`;
  // Mocha lists a failed hook in `failures` but not in `tests`.
  const testKeys = new Set(tests.map(getTestKey));
  for (const [outcome, results] of Object.entries({ passed: passes, failed: failures, skipped: pending })) {
    for (const result of results) {
      const { file = '', fullTitle: name, err } = result;
      const event = testKeys.has(getTestKey(result)) ? 'test' : 'broken';
      yield { event, file, name, outcome, stack: err.stack ?? err.message };
    }
  }
}

const writeEvent = (line) => process.stdout.write(`${JSON.stringify(line)}\n`);
const flushProgress = forwardProgress();

/**
 * Returns the path of Jest's default test runner, or undefined if the project has jest-jasmine2, as every
 * Jest before 27 does.
 */
function findJestCircus(directory) {
  const { resolve } = createRequire(path.resolve(directory, 'package.json'));
  const tryResolve = (name) => {
    try {
      return createRequire(resolve('jest')).resolve(name);
    } catch {
      return undefined;
    }
  };
  return tryResolve('jest-jasmine2') ? undefined : tryResolve('jest-circus/runner');
}

/** Returns whether the framework wrote its report. */
async function runCommand({ directory, command }) {
  const searchPath = [path.resolve(directory, 'node_modules/.bin'), process.env.PATH].join(path.delimiter);
  const circus = framework === 'jest' ? findJestCircus(directory) : undefined;
  const wrapper = circus ? [`--testRunner=${resolveSibling('jest-circus-runner.cjs')}`] : [];
  const child = spawn('/bin/sh', ['-c', `${command} "$@"`, 'sh', ...options, ...wrapper], {
    cwd: directory,
    env: { ...process.env, PATH: searchPath, GROUNDWORK_JEST_CIRCUS: circus },
    stdio: ['ignore', 2, 2],
  });
  const [exitCode] = await once(child, 'exit');
  process.exitCode ||= exitCode ?? 1;
  flushProgress();
  if (!existsSync(reportPath)) return false;

  for (const { file, stack = '', ...line } of parseReport(JSON.parse(readFileSync(reportPath, 'utf8')))) {
    writeEvent({
      ...line,
      file: path.relative('.', file),
      message: stack.replace(/^\s+at .*(\n|$)/gm, '').slice(0, MAX_MESSAGE_LENGTH),
      stack: stack.slice(-MAX_MESSAGE_LENGTH),
      timedOut: TIMEOUT_MESSAGE.test(stack),
    });
  }
  rmSync(reportPath);
  return true;
}

let isComplete = true;
for (const command of JSON.parse(commandsJson)) isComplete = (await runCommand(command)) && isComplete;
if (isComplete) writeEvent({ event: 'done' });
