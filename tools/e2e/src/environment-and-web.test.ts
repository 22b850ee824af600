import {
  CliHarness,
  createKubeconfig,
  createTempDirectory,
  FakeWebProvider,
  formatKubectlTable,
  PODS_HEADING,
  StubExecutables,
  writeFiles,
} from '@groundwork/testing';

const research = async (installation, ...args) =>
  JSON.parse((await installation.run(['research', '--json', ...args])).stdout).data;

it('answers from the cluster, directly and through research', async () => {
  const pods = formatKubectlTable([PODS_HEADING, 'shop|web-1|1/1|Running|0|2d|10.1.0.4|a|<none>|<none>']);
  const { directory } = new StubExecutables({ kubectl: { replies: { 'get pods': pods } } });
  const installation = new CliHarness({ 'README.md': '# Shop\n' }, { PATH: directory });
  writeFiles(installation.userHome, { '.kube/config': createKubeconfig({ kind: {} }) });

  expect((await installation.run(['environment', 'which', 'pods'])).stdout).toMatch(
    /^kubernetes pods in kind\nNAMESPACE +NAME.*\nshop +web-1 +1\/1 +Running/,
  );
  const { evidence, confidence } = await research(installation, 'Which pods are running?');
  expect(evidence[0]).toMatchObject({ source: 'environment', excerpt: expect.stringContaining('web-1') });
  expect(confidence).toBeGreaterThanOrEqual(0.6);
});

it('does not let a missing cluster pass for a healthy one', async () => {
  const installation = new CliHarness({}, { PATH: createTempDirectory() });
  const { stdout } = await installation.run(['environment', 'which pods are failing', '--json']);
  expect(JSON.parse(stdout).data).toMatchObject({
    reports: [],
    skipped: ['kubernetes', 'openshift'].map((capability) => ({ capability, code: 'NOT_CONFIGURED' })),
    message: expect.stringContaining('No capability could be queried'),
  });
});

it('searches the web when asked, and from research only when that is turned on', async () => {
  const provider = await FakeWebProvider.start([
    { title: 'Zebras', url: 'https://example.test/z', text: 'Zebras sleep standing.' },
  ]);
  const web = { provider: 'brave', url: provider.url };
  const installation = new CliHarness(
    { 'README.md': '# Shop\n' },
    { BRAVE_API_KEY: 'key-for-search', LOG_LEVEL: 'trace' },
  ).configure({ web });
  try {
    expect((await research(installation, 'Do zebras sleep?')).needsWebSearch).toBe(true);
    await installation.run(['health']);
    expect(provider.requests).toEqual([]);

    const { stdout, stderr } = await installation.run(['web', 'zebras']);
    expect(stdout).toBe('Zebras\nhttps://example.test/z\nZebras sleep standing.\n');
    expect(stderr).not.toContain('key-for-search');

    const answer = await research(
      installation.configure({ web, research: { webFallback: true } }),
      'Do zebras sleep?',
    );
    expect(answer.evidence).toMatchObject([{ source: 'web', url: 'https://example.test/z' }]);
    expect(answer.confidence).toBeLessThan(0.6);
    expect(provider.requests.map(({ query }) => query.q)).toEqual(['zebras', 'Do zebras sleep?']);
  } finally {
    provider.stop();
  }
});
