import { symlinkSync } from 'node:fs';
import path from 'node:path';
import {
  copyWorkspace,
  createTempDirectory,
  RunningProcess,
  WORKSPACE,
  writeFiles,
} from '@groundwork/testing';

const FORBIDDEN_IMPORTS = {
  'libs/services/process-docs/server/src/other-server.ts': '@groundwork/poc-runner/server',
  'libs/services/process-docs/cli/src/other-server.ts': '@groundwork/github-adapter/server',
  'libs/services/process-docs/server/src/registry.ts': '@groundwork/registry',
  'libs/services/process-docs/contract/src/library.ts': 'yaml',
  'libs/gateway/src/service-contract.ts': '@groundwork/process-docs/contract',
};
const ALLOWED_IMPORTS = {
  'libs/services/process-docs/server/src/other-contract.ts': '@groundwork/github-adapter/contract',
};

it('reports imports that cross a boundary, with no cached project graph', async () => {
  const cwd = copyWorkspace();
  symlinkSync(path.join(WORKSPACE, 'node_modules'), path.join(cwd, 'node_modules'));
  const imports = Object.entries({ ...FORBIDDEN_IMPORTS, ...ALLOWED_IMPORTS });
  writeFiles(cwd, Object.fromEntries(imports.map(([file, specifier]) => [file, `import '${specifier}';\n`])));

  const env = { PATH: process.env.PATH, HOME: createTempDirectory(), CI: 'true' };
  const args = ['--format=json', ...imports.map(([file]) => file)];
  const { stdout } = await new RunningProcess('node_modules/.bin/eslint', args, { cwd, env }).finished;

  const reportedFiles = JSON.parse(stdout)
    .filter(({ messages }) => messages.some(({ ruleId }) => ruleId === '@nx/enforce-module-boundaries'))
    .map(({ filePath }) => filePath.slice(filePath.lastIndexOf('libs/')));
  expect(reportedFiles.sort()).toEqual(Object.keys(FORBIDDEN_IMPORTS).sort());
});
