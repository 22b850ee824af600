import path from 'node:path';
import { createTempDirectory } from '@groundwork/testing';
import { Linter } from 'eslint';
import { noImportCycles } from './no-import-cycles.js';

/** Lints `a.ts`, which imports `b.ts`. */
function listErrors(files) {
  const text = "import './b';\n";
  const cwd = createTempDirectory({ 'a.ts': text, ...files });
  const config = {
    files: ['**/*.ts'],
    plugins: { workspace: { rules: { cycles: noImportCycles } } },
    rules: { 'workspace/cycles': 'error' },
  };
  return new Linter({ cwd }).verify(text, config, path.join(cwd, 'a.ts')).map(({ message }) => message);
}

it('reports a cycle through a re-export and a type-only import', () => {
  const files = {
    'b.ts': "export {\n  c,\n} from './c';\n",
    'c/index.ts': "import type { A } from '../a';\n",
  };
  expect(listErrors(files)).toEqual(['Import cycle: a.ts -> b.ts -> c/index.ts -> a.ts.']);
});

it('ignores a dynamic import, and a cycle that the linted file is not part of', () => {
  const files = { 'b.ts': "import './c';\nawait import('./a');\n", 'c.ts': "import './b';\n" };
  expect(listErrors(files)).toEqual([]);
});
