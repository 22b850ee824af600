import { createTempDirectory, RunningProcess, WORKSPACE } from '@groundwork/testing';

const env = {
  PATH: process.env.PATH,
  HOME: createTempDirectory(),
  CI: 'true',
  NX_ISOLATE_PLUGINS: 'false',
  NX_WORKSPACE_DATA_DIRECTORY: createTempDirectory(),
};

async function runNx(...args) {
  const nx = new RunningProcess('node_modules/.bin/nx', args, { cwd: WORKSPACE, env });
  return JSON.parse((await nx.succeeded()).stdout);
}

it.each([
  ['templates/node/package.json', ['poc-runner-server', 'e2e'], 'text'],
  ['runners/node-tests.mjs', ['poc-runner-server', 'e2e'], 'text'],
  ['deploy/helm/groundwork/values.yaml', ['deploy'], 'poc-runner-server'],
  ['docker-compose.yml', ['deploy'], 'poc-runner-server'],
  ['docs/deployment.md', ['docs', 'deploy'], 'poc-runner-server'],
  ['libs/gateway/src/index.ts', ['gateway', 'e2e', 'deploy', 'poc-runner-server'], 'text'],
])('a change to %s affects %j, and not %s', async (file, expectedProjects, unaffectedProject) => {
  const projects = await runNx('show', 'projects', '--affected', `--files=${file}`, '--json');
  expect(projects).toEqual(expect.arrayContaining(expectedProjects));
  expect(projects).not.toContain(unaffectedProject);
});

it('builds the bundle and installs the test programs only for the tests that use them', async () => {
  const { graph } = await runNx('graph', '--print');
  const getDependencies = (project, target) => graph.nodes[project].data.targets[target].dependsOn;
  for (const project of ['e2e', 'poc-runner-server', 'process-docs-server', 'context-enricher-server'])
    expect(getDependencies(project, 'test')).toEqual(['bundle:build', 'setup:install-quick-programs']);
  expect(getDependencies('store', 'test')).toEqual(['setup:install-quick-programs']);
  expect(getDependencies('e2e', 'test-full')).toEqual(['bundle:build', 'setup:install-full-programs']);
  expect(getDependencies('text', 'test')).toEqual([]);
});
