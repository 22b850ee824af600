import { readFileSync } from 'node:fs';
import path from 'node:path';
import { gzipSync } from 'node:zlib';
import { CliHarness, startNats, WORKSPACE } from '@groundwork/testing';

const sample = readFileSync(path.join(WORKSPACE, 'libs/platform/store/src/fixtures/format-1.jsonl'), 'utf8');
let nats;
beforeAll(async () => (nats = await startNats()));
afterAll(() => nats.stop());

it("moves a laptop's store to NATS, and overwrites only when told to", async () => {
  const laptop = new CliHarness({
    'old.gz': gzipSync(sample),
    'other.gz': gzipSync(sample.replace('A note', 'Another')),
  });
  const onNats = (...args) => laptop.run(args, { env: { NATS_URL: nats.url } });
  expect((await laptop.run(['restore', 'old.gz'])).stdout).toContain('3 added');
  expect((await laptop.run(['backup', 'new.gz'])).stdout).toContain('3 of sample');
  expect((await onNats('restore', 'new.gz')).stdout).toContain('the store on NATS: 3 added');
  expect(await onNats('restore', 'other.gz')).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('--overwrite'),
  });
  expect(JSON.parse((await onNats('restore', 'other.gz', '--overwrite', '--json')).stdout).data).toEqual({
    added: 0,
    overwritten: 1,
    kept: 0,
    identical: 2,
  });
});

it.each([
  [['restore', 'absent.gz'], 'no such file'],
  [['restore', 'a.gz', '--overwrite', '--keep-existing'], 'cannot be used with'],
  [['backup', 'a.gz', '--url', 'http://127.0.0.1:1'], '--url does not apply'],
])('rejects %j', async (args, reason) => {
  expect(await new CliHarness().run(args)).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining(reason),
  });
});
