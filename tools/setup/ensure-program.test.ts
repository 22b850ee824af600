import { chmodSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { createTempDirectory } from '@groundwork/testing';
import { jest } from '@jest/globals';
import { ensureProgram } from './ensure-program.js';

const command = 'groundwork-sample';
let fetchedSpecs;

beforeEach(() => {
  fetchedSpecs = [];
  jest.spyOn(console, 'error').mockReturnValue();
});

/** A program with one source, whose executable contains `spec`. */
function createProgram(spec) {
  const fetch = (directory) => {
    fetchedSpecs.push(spec);
    writeFileSync(path.join(directory, command), spec, { mode: 0o755 });
    return path.join(directory, command);
  };
  return { command, sources: [{ manager: 'node', spec, fetch }] };
}

it('fetches a program once, and again when its pinned version changes', () => {
  const toolsDirectory = createTempDirectory();
  for (const spec of ['sample@1', 'sample@1', 'sample@2', 'sample@2']) {
    expect(ensureProgram(createProgram(spec), toolsDirectory)).toBe(true);
    expect(readFileSync(path.join(toolsDirectory, 'bin', command), 'utf8')).toBe(spec);
  }
  expect(fetchedSpecs).toEqual(['sample@1', 'sample@2']);
});

it('keeps an executable that the user put in bin', () => {
  const toolsDirectory = createTempDirectory({ [`bin/${command}`]: 'custom' });
  chmodSync(path.join(toolsDirectory, 'bin', command), 0o755);
  expect(ensureProgram(createProgram('sample@1'), toolsDirectory)).toBe(true);
  expect(fetchedSpecs).toEqual([]);
});

it('does not accept an outdated version when the new one cannot be fetched', () => {
  const toolsDirectory = createTempDirectory();
  ensureProgram(createProgram('sample@1'), toolsDirectory);
  const sources = [{ manager: 'groundwork-missing-manager', spec: 'sample@2' }];
  expect(ensureProgram({ command, sources }, toolsDirectory)).toBe(false);
});
