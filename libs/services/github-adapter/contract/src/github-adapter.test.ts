import { spawnSync } from 'node:child_process';
import * as fc from 'fast-check';
import { preparePush } from './github-adapter';

const takes = (branch) => preparePush.input.safeParse({ owner: 'a', repo: 'b', branch }).success;

it('takes the branch names that git takes', async () => {
  const piece = fc.constantFrom('a', 'b', 'ü', 'x/y', '/', '.', '.lock', '-', '+', ':', '@{', ' ', '*', '\n');
  await fc.assert(
    fc.property(fc.string({ unit: piece, maxLength: 4 }), (branch) => {
      const valid = spawnSync('git', ['check-ref-format', `refs/heads/${branch}`]).status === 0;
      expect(takes(branch)).toBe(valid && !branch.startsWith('-'));
    }),
    { seed: 1, numRuns: 200 },
  );
});
