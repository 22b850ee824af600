import { createRequestContext, LOCAL_USER } from '@groundwork/calls';
import { CliHarness, waitUntil } from '@groundwork/testing';
import * as z from 'zod';
import { openLoop } from '../fixtures/open-loop';

it('records no iteration from a process that has lost its job lease', async () => {
  const loop = await openLoop(new CliHarness().env);
  const project = await loop.create();
  let fencedProject;
  const work = (job) => {
    fencedProject = loop.projects.openForJob(job, project.key);
    return new Promise((resolve) => job.signal.addEventListener('abort', resolve));
  };
  await loop.store
    .jobs('runs', { state: z.null(), work })
    .start('run', createRequestContext(LOCAL_USER, 'cli'), null);
  await waitUntil(() => expect(fencedProject).toBeDefined());
  await loop.test(fencedProject, { 'src/early.js': '' });

  await loop.store.stopJobs();

  await expect(loop.test(fencedProject, { 'src/late.js': '' })).rejects.toThrow(
    'no longer runs in this process',
  );
  expect((await project.getRecord()).iterations).toHaveLength(1);
  expect((await project.getFiles()).has('src/late.js')).toBe(false);
  await loop.store.close();
});
