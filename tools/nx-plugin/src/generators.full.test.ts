import { readFileSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import {
  copyWorkspace,
  createTempDirectory,
  getStubbedPath,
  RunningProcess,
  WORKSPACE,
  writeFiles,
} from '@groundwork/testing';

const copy = copyWorkspace();
const env = {
  PATH: [path.join(copy, 'node_modules/.bin'), getStubbedPath()].join(path.delimiter),
  HOME: createTempDirectory(),
  // Or Nx would look up its newest version, and npm its own.
  CI: 'true',
  npm_config_update_notifier: 'false',
};
const runShell = async (script) =>
  (await new RunningProcess('sh', ['-c', script], { cwd: copy, env }).succeeded()).stdout;
const generate = (args) => runShell(`nx generate @groundwork/nx-plugin:${args} --no-interactive`);

/** Returns the files that have changed since the previous call. */
async function takeChangedFiles() {
  const files = await runShell('git ls-files --modified --others --exclude-standard && git add --all');
  return files.split('\n').filter(Boolean).sort();
}

beforeAll(() => {
  for (const shared of ['node_modules', '.tools'])
    symlinkSync(path.join(WORKSPACE, shared), path.join(copy, shared));
});

it.each([
  ['service poc-runner', /already a project/],
  ['service operator', /reserve the name/],
  ['tool get_process --service github-adapter --effect read', /already uses the name/],
  ['tool draft_notes --service nowhere --effect read', /There is no service nowhere/],
])('rejects "%s", and writes nothing', async (args, reason) => {
  await expect(generate(args)).rejects.toThrow(reason);
  expect(await takeChangedFiles()).toEqual([]);
});

it('adds a service and tools that pass the format, lint, type and test checks unedited', async () => {
  await generate('service release-notes');
  expect(await runShell('git diff --numstat libs')).toBe('1\t0\tlibs/registry/src/services.ts\n');
  const serviceFiles = await takeChangedFiles();
  expect(serviceFiles.filter((file) => !/^(apps|libs\/services)\/release-notes\//.test(file))).toEqual([
    'deploy/compose/users.conf',
    'deploy/helm/groundwork/values.yaml',
    'deploy/new-secrets.sh',
    'docker-compose.yml',
    'libs/registry/src/services.ts',
  ]);

  const toolFiles = [];
  for (const [tool, service, effect] of [
    ['draft_notes', 'release-notes', 'read'],
    ['pin_process', 'process-docs', 'write'],
  ]) {
    await generate(`tool ${tool} --service ${service} --effect ${effect}`);
    const [directory, fileName] = [`libs/services/${service}`, tool.replace('_', '-')];
    const changedFiles = await takeChangedFiles();
    expect(changedFiles).toEqual(
      [
        'docs/tools.md',
        (await runShell(`git grep --files-with-matches 'defineService(' ${directory}/contract`)).trim(),
        `${directory}/contract/src/${fileName}.ts`,
        `${directory}/server/src/${fileName}.controller.ts`,
        `${directory}/server/src/${fileName}.controller.test.ts`,
      ].sort(),
    );
    expect(readFileSync(path.join(copy, 'docs/tools.md'), 'utf8')).toContain(tool);
    toolFiles.push(...changedFiles);
  }

  const files = [...new Set([...serviceFiles, ...toolFiles])];
  const joinFiles = (suffix) => files.filter((file) => file.endsWith(suffix)).join(' ');
  // The rest of the workspace has its own type check.
  const sources = files.filter((file) => /(?<!\.test)\.ts$/.test(file));
  writeFiles(copy, {
    'tsconfig.source.json': JSON.stringify({ extends: './tsconfig.base.json', files: sources }),
  });
  const workspaceTests = 'registry/src/manifests.test docs.test deploy-files.test';
  await Promise.all([
    runShell(`prettier --check --ignore-unknown ${files.join(' ')} && eslint ${joinFiles('.ts')}`),
    runShell(
      [
        'npm run typecheck',
        'npm run build',
        `npm run jest -- --runInBand ${joinFiles('.test.ts')} ${workspaceTests}`,
        "npm run jest -- --runInBand e2e/src/apps.test --testNamePattern 'release-notes|one app'",
      ].join(' && '),
    ),
  ]);
}, 400_000);
