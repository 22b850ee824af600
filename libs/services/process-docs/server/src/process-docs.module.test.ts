import { readdirSync, rmSync } from 'node:fs';
import path from 'node:path';
import { BusClient } from '@groundwork/bus';
import { CallPipeline, createRequestContext, LOCAL_USER } from '@groundwork/calls';
import { loadServiceSettings } from '@groundwork/config';
import { hostInProcess } from '@groundwork/host';
import manifest from '@groundwork/process-docs/contract';
import * as contracts from '@groundwork/process-docs/contract';
import { createLogger } from '@groundwork/telemetry';
import { cleanUpAfterEach, createTempDirectory, waitUntil, writeFiles } from '@groundwork/testing';
import { ProcessDocsModule } from './process-docs.module';

const { getChecklist, getProcess, listChecklists, listProcesses, searchProcesses } = contracts;
const log = createLogger('silent');
const cleanUp = cleanUpAfterEach();

async function startService(project, home = createTempDirectory()) {
  const settings = await loadServiceSettings(manifest, { project }, { GROUNDWORK_HOME: home });
  const client = new BusClient(
    new CallPipeline(log),
    { send: (...call) => bus.send(...call) },
    settings.limits,
  );
  const bus = await hostInProcess(ProcessDocsModule, { settings, log, client });
  cleanUp(() => bus.close());
  return (contract, input = {}) =>
    client.call(contract, input, { origin: createRequestContext(LOCAL_USER, 'cli') });
}

const files = {
  'AGENTS.md': 'Run the tests.',
  'processes/release.md': '---\ndescription: Ship it\n---\n# Releasing\n\nTo roll back, revert the tag.\n',
  'checklists/merge.md': '# Before a merge\n- [ ] Green\n',
};
const release = { name: 'release', title: 'Releasing', description: 'Ship it', path: 'release.md' };

it('handles the five tools', async () => {
  const call = await startService(createTempDirectory(files));
  expect((await call(listProcesses)).data).toEqual({ processes: [release], total: 1 });
  expect((await call(getProcess, { name: 'Releasing' })).data).toMatchObject(release);
  expect((await call(searchProcesses, { query: 'How do I revert?' })).data.results).toEqual([
    { ...release, score: expect.any(Number), snippet: 'To roll back, revert the tag.', line: 6 },
  ]);
  expect((await call(listChecklists)).data.checklists).toMatchObject([{ name: 'merge' }]);
  expect((await call(getChecklist, { name: 'merge' })).data.content).toBe(files['checklists/merge.md']);
});

it('treats an empty section or cursor as omitted', async () => {
  const call = await startService(createTempDirectory(files));
  const { data } = await call(getChecklist, { name: 'merge', section: '', cursor: '' });
  expect(data.content).toBe(files['checklists/merge.md']);
  expect((await call(getProcess, { name: 'release', section: '' })).data.content).toMatch(/^# Releasing/);
  expect((await call(listProcesses, { cursor: '' })).data.processes).toEqual([release]);
});

it('serves the documents and the instructions for agents as resources', async () => {
  const call = await startService(createTempDirectory(files));
  const { agentsContext, processResources, checklistResources } = contracts;
  expect((await call(agentsContext.read, { name: '' })).data.text).toBe('# AGENTS.md\n\nRun the tests.\n');
  expect((await call(processResources.list)).data.members).toMatchObject([{ name: 'release' }]);
  expect((await call(checklistResources.list)).data.members).toMatchObject([{ name: 'merge' }]);
  expect((await call(processResources.read, { name: 'release' })).data.text).toMatch(/^# Releasing/);
  expect((await call(checklistResources.read, { name: 'merge' })).data.text).toMatch(/^# Before/);
});

it('keeps the code and details of a failure', async () => {
  const call = await startService(createTempDirectory(files));
  expect((await call(getChecklist, { name: 'marge' })).error).toMatchObject({
    code: 'CHECKLIST_NOT_FOUND',
    details: { available: ['merge'] },
  });
});

it('rejects a query or a name that is over the limit', async () => {
  const call = await startService(createTempDirectory(files));
  const long = 'a'.repeat(4001);
  expect((await call(searchProcesses, { query: long })).error.code).toBe('TOO_LARGE');
  expect((await call(getProcess, { name: long })).error.code).toBe('TOO_LARGE');
});

it('reports its health', async () => {
  const call = await startService(createTempDirectory({ 'processes/a.md': '---\nnever closed' }));
  expect((await call(contracts.processDocs.health)).data.checks).toMatchObject([
    { name: 'processes', status: 'ok', detail: expect.stringMatching(/^1 procedure in /) },
    { name: 'processes', status: 'warning', detail: expect.stringMatching(/^a\.md: .*never closed/) },
    { name: 'checklists', status: 'warning', suggestion: expect.stringContaining('CHECKLIST_DIR') },
  ]);
});

it('stores nothing until the first search', async () => {
  const home = createTempDirectory();
  const call = await startService(createTempDirectory(files), home);
  await call(getProcess, { name: 'release' });
  expect(readdirSync(home)).toEqual([]);
});

it('shares one index between two instances while the files change', async () => {
  const notes = Array.from({ length: 300 }, (_, n) => [`processes/${n}.md`, `Note number${n}x`]);
  const [project, home] = [createTempDirectory(Object.fromEntries(notes)), createTempDirectory()];
  const calls = [await startService(project, home), await startService(project, home)];
  const findFirstNames = (query) =>
    Promise.all(
      calls.map(async (call) => (await call(searchProcesses, { query, limit: 1 })).data.results[0]?.name),
    );
  expect(await findFirstNames('number7x')).toEqual(['7', '7']);

  writeFiles(project, { 'processes/zoo.md': 'Feeding zebras' });
  await waitUntil(async () => expect(await findFirstNames('zebra feeds')).toEqual(['zoo', 'zoo']));
  rmSync(path.join(project, 'processes/zoo.md'));
  await waitUntil(async () => expect(await findFirstNames('zebra feeds')).toEqual([undefined, undefined]));
  expect(readdirSync(path.join(home, 'indexes')).filter((file) => file.endsWith('.sqlite'))).toHaveLength(1);
});
