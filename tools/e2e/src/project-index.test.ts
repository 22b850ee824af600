import { readdirSync, rmSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { CliHarness, connectClient, createTempDirectory, waitUntil, writeFiles } from '@groundwork/testing';

const COUNT = 4500;
const PROJECT = Object.fromEntries(
  Array.from({ length: COUNT }, (_, n) => [`${n % 50}/${n}.py`, `walrus${n} = 1`]),
);

it('is built by two concurrent processes, which report progress, share one file and both see an edit', async () => {
  const groundwork = new CliHarness(PROJECT);
  const clients = await Promise.all([connectClient('2.x', groundwork), connectClient('2.x', groundwork)]);
  const reports = [];
  const askBoth = (question) =>
    Promise.all(
      clients.map(async (client) => {
        const { structuredContent } = await client.callTool(
          { name: 'research', arguments: { question } },
          { onprogress: (report) => reports.push(report) },
        );
        const { evidence, filesAnalysed } = structuredContent.data;
        return [filesAnalysed, ...evidence.map((item) => item.path)];
      }),
    );
  try {
    expect(await askBoth('walrus7')).toEqual(new Array(2).fill([COUNT, '7/7.py']));
    expect(reports).toContainEqual(expect.objectContaining({ total: COUNT }));

    writeFiles(groundwork.project, { '7/7.py': 'heron = 1' });
    await waitUntil(async () => expect(await askBoth('heron')).toEqual(new Array(2).fill([COUNT, '7/7.py'])));
    const stored = readdirSync(path.join(groundwork.stateDirectory, 'indexes'));
    expect(stored.filter((name) => /^files-.*\.sqlite$/.test(name))).toHaveLength(1);
  } finally {
    await Promise.all(clients.map((client) => client.close()));
  }
});

it('follows a project whose link moves to each new commit, as under git-sync, and keeps one index', async () => {
  const link = path.join(createTempDirectory(), 'current');
  let commit = createTempDirectory();
  symlinkSync(commit, link);
  const groundwork = new CliHarness({}, { GROUNDWORK_PROJECT: link });
  const client = await connectClient('2.x', groundwork);
  try {
    for (const bird of ['heron', 'puffin']) {
      for (const old of [link, commit]) rmSync(old, { recursive: true });
      commit = createTempDirectory({ [`${bird}.py`]: `${bird} = 1`, 'AGENTS.md': `Feed the ${bird}s.` });
      symlinkSync(commit, link);
      const { structuredContent } = await client.callTool({
        name: 'research',
        arguments: { question: bird },
      });
      expect(structuredContent.data.evidence.map((item) => item.path)).toContain(`${bird}.py`);
      expect((await client.readResource({ uri: 'agents://context' })).contents[0].text).toContain(bird);
    }
    await waitUntil(() => {
      const stored = readdirSync(path.join(groundwork.stateDirectory, 'indexes'));
      expect(stored.filter((name) => /^files-.*\.sqlite$/.test(name))).toHaveLength(1);
    });
  } finally {
    await client.close();
  }
});
