import path from 'node:path';
import { loadServiceSettings } from '@groundwork/config';
import manifest from '@groundwork/poc-runner/contract';
import { createProject } from '@groundwork/poc-runner/contract';
import { createTempDirectory } from '@groundwork/testing';
import * as fc from 'fast-check';
import { Checkout } from './checkout';

const names = fc
  .array(
    fc.oneof(
      { weight: 8, arbitrary: fc.constantFrom('a', '7', '-', '_', 'x'.repeat(31)) },
      {
        weight: 2,
        arbitrary: fc.constantFrom('A', '.', '..', '/', '\\', '\n', '\0', ' ', '~', ':', '#', 'ſ', 'K'),
      },
      { weight: 1, arbitrary: fc.string({ unit: 'binary', maxLength: 2 }) },
    ),
    { maxLength: 5 },
  )
  .map((parts) => parts.join(''));

it('accepts only names that need no escaping in a path, a URI or a command line', async () => {
  const settings = await loadServiceSettings(manifest, {}, { GROUNDWORK_HOME: createTempDirectory() });
  let acceptedCount = 0;
  const property = fc.property(names, (name) => {
    if (!createProject.input.safeParse({ name }).success) return;
    acceptedCount++;
    const { root } = Checkout.resolve({ id: crypto.randomUUID(), name }, settings).directory;
    expect(path.dirname(root)).toBe(path.join(settings.home, 'projects'));
    expect(encodeURIComponent(name).toLowerCase()).toBe(name);
    expect(name).not.toMatch(/^[-.~]|^$|.{64}/);
  });
  await fc.assert(property, { seed: 9, numRuns: 2000 });
  expect(acceptedCount).toBeGreaterThan(200);
});
