import { symlinkSync } from 'node:fs';
import path from 'node:path';
import { createTempDirectory } from '@groundwork/testing';
import * as fc from 'fast-check';
import { resolveDecisionDirectory } from './decision-directory';

it('returns a real directory of the project or throws, for any input', async () => {
  const top = createTempDirectory({ 'app/adr/a.md': '', 'app-private/adr/b.md': '' });
  const root = path.join(top, 'app');
  symlinkSync('../app-private', `${root}/out`);
  symlinkSync('adr', `${root}/alias`);
  const tryResolve = (input) => {
    try {
      return resolveDecisionDirectory(root, input);
    } catch (error) {
      return error.code;
    }
  };
  const step = fc.constantFrom('..', '.', '', 'app', 'app-private', 'adr', 'out', 'alias', 'a.md', '\0', top);
  const input = await fc.sample(fc.array(step, { maxLength: 4 }), { seed: 1, numRuns: 2000 });
  const results = new Set(input.map((steps) => tryResolve(steps.join('/'))));
  expect(results).toEqual(new Set(['', 'adr', 'VALIDATION_ERROR']));
});
