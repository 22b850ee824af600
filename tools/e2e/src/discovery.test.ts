import { readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import { CliHarness, connectClient, FakeWebProvider, FakeWorkIq, runInTerminal } from '@groundwork/testing';

const NOTES =
  'Company: Contoso\nIndustry: retail\n\nFresh food is thrown away.\n\n## Challenges\n- Orders are guessed\n';
const IDEA = { title: 'Forecast "]: <img> | x', feasibility: 8, businessValue: 9, humanValue: 7 };
const [ENTER, CTRL_C] = ['\r', '\x03'];

let web, workIq, groundwork;
beforeAll(async () => {
  web = await FakeWebProvider.start([
    { title: 'A [new] shop', url: 'https://news.example/a_(1)', text: '![x](y)' },
  ]);
});
afterAll(() => web.stop());
beforeEach(() => {
  workIq = new FakeWorkIq();
  groundwork = new CliHarness({
    'notes.md': NOTES,
    'prose.txt': 'We are Contoso, a retailer.',
    'two.md': `${NOTES}\nClient: Fabrikam`,
    'list.json': '[]',
    'checkout/.git/HEAD': '',
  }).configure({
    web: { provider: 'searxng', url: web.url },
    discovery: { workiq: { command: [workIq.command, 'mcp'] } },
  });
});

const discovery = (...args) => groundwork.run(['discovery', ...args]);
const getData = async (...args) => JSON.parse((await discovery(...args, '--json')).stdout).data;
const asPerson = (args, ...answers) => runInTerminal(groundwork, ['discovery', ...args], answers);
const read = (file) => readFileSync(path.resolve(groundwork.project, file), 'utf8');

it('interviews a user, who leaves and comes back', async () => {
  const left = await asPerson(
    ['start'],
    [/Which company/, `Contoso${ENTER}`],
    [/its problem/, `Food is wasted.${ENTER}${ENTER}Daily.\t${ENTER}`],
    [/Which industry/, ENTER],
    [/Name a challenge/, `Orders are guessed${ENTER}`],
    [/Another challenge/, CTRL_C],
  );
  const [, id] = /discovery resume (\S+)/.exec(left.stdout);
  expect(left.exitCode).toBe(130);
  const resumed = await asPerson(
    ['resume', id],
    ...[/Another challenge/, /Name a constraint/, /Name a measure/, /Gather/].map((asked) => [asked, ENTER]),
    [/Name an idea/, `Forecast${ENTER}`],
    [/What would it do/, ENTER],
    [/How easy/, `11${ENTER}`],
    [/Give a number/, `\x7f${ENTER}`],
    [/to the business/, `9${ENTER}`],
    [/the people/, `7${ENTER}`],
    [/Another idea/, ENTER],
    [/Which idea/, ENTER],
    [/Why that one/, `It pays${ENTER}`],
    ...[/first milestone/, /be built/, /depend on/].map((asked) => [asked, ENTER]),
    [/Name a criterion/, `It orders the mean${ENTER}`],
    [/Another criterion/, ENTER],
  );
  expect(resumed).toMatchObject({ exitCode: 0, stdout: expect.not.stringContaining('Which industry') });
  expect(await getData('get', id)).toMatchObject({
    description: 'Food is wasted.\n\nDaily.',
    challenges: ['Orders are guessed'],
    sourcesUsed: ['web'],
    ideas: [{ title: 'Forecast', score: 6 }],
    choice: { reason: 'It pays' },
    plan: { title: 'Forecast', acceptanceCriteria: ['It orders the mean'] },
  });
  expect(workIq.journal).toEqual([]);
});

it('sends those who cannot ask to a terminal, where a missing Work IQ is told before any question', async () => {
  groundwork.configure({ discovery: { workiq: { command: ['no-such-program'] } } });
  const { id } = await getData('import', 'notes.md');
  const enrich = ['enrich', id, '--sources', 'workiq'];
  const client = await connectClient('2.x', groundwork);
  const answer = await client.callTool({ name: 'enrich_discovery', arguments: { id, sources: ['workiq'] } });
  await client.close();
  expect(answer.structuredContent.error.code).toBe('CONSENT_REQUIRED');
  expect((await groundwork.run(['discovery', ...enrich])).stderr).toContain('CONSENT_REQUIRED');
  expect((await asPerson(enrich)).stdout).toContain('NOT_CONFIGURED');
});

it('takes consent only on a terminal, where Enter means no, and exports no finding into a repository', async () => {
  const { id } = await getData('import', 'notes.md');
  const enrich = ['enrich', id, '--sources', 'workiq'];
  expect((await groundwork.run(['discovery', ...enrich], { input: 'y\n' })).stderr).toContain(
    'CONSENT_REQUIRED',
  );
  expect((await asPerson(enrich, [/Ask Work IQ\?/, ENTER])).exitCode).toBe(1);
  expect(workIq.journal).toEqual([]);
  expect((await asPerson(enrich, [/Ask Work IQ\?/, 'y'])).stdout).toContain('Osprey');

  for (const [directory, hasFindings] of [
    ['.', true],
    ['checkout/docs', false],
  ]) {
    const { report, record } = await getData('export', id, '--folder', directory);
    expect([report, record].map((file) => read(file).includes('Osprey'))).toEqual([hasFindings, hasFindings]);
    expect(statSync(report).mode & 0o777).toBe(0o600);
  }
  await discovery('update', id, '--withdraw-consent');
  const { stdout } = await discovery('get', id);
  expect(stdout).toContain('Contoso');
  expect(stdout).not.toContain('Osprey');
  expect((await asPerson(['delete', id], [/Delete it\?/, 'y'])).stdout).toContain(`Deleted ${id}`);
});

it('exports into the handbook only when told to, and then without what Work IQ found', async () => {
  const { id } = await getData('import', 'notes.md');
  const enriched = await asPerson(['enrich', id, '--sources', 'workiq'], [/Ask Work IQ\?/, 'y']);
  expect(enriched.stdout).toContain('Osprey');
  await groundwork.run(['init', '--processes', '.']);
  expect(await discovery('export', id)).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('--folder'),
  });
  expect(() => read(`${id}.md`)).toThrow('ENOENT');
  expect((await discovery('export', id, '--folder', 'reports')).stderr).toContain('served as the handbook');
  expect(read(`reports/${id}.md`)).not.toContain('Osprey');
  expect((await getData('export', id, '--folder', '.private')).inHandbook).toBe(false);
});

it('does not advise an enrichment that was just skipped', async () => {
  groundwork = new CliHarness({ 'notes.md': NOTES });
  const { id } = await getData('import', 'notes.md');
  expect((await discovery('enrich', id)).stderr).toContain(`Next: groundwork discovery plan ${id}\n`);
  expect((await getData('get', id)).nextStep).toBe('Call plan_poc with ideas.');
});

it('exports a report in which text stays text, and a record that imports again', async () => {
  const { id } = await getData('import', 'notes.md');
  await discovery('enrich', id);
  const ideas = [IDEA, { ...IDEA, title: 'Twin' }].flatMap((idea) => ['--ideas', JSON.stringify(idea)]);
  const { updatedAt, createdAt, ...planned } = await getData(
    'plan',
    id,
    ...ideas,
    '--plan',
    '{"title":"First"}',
  );
  await discovery('export', id);
  expect(read(`${id}.md`)).toContain(String.raw`- [A \[new\] shop](<https://news.example/a_(1)>): !\[x\](y)`);
  expect(read(`${id}.md`)).toContain(String.raw`| 1 | **Forecast "\]: \<img\> \| x** | 8 | 9 | 7 | 8.1 |`);
  expect(read(`${id}.md`)).toContain('  "Idea 1, 2": [0.72, 0.73]\n```');
  expect((await discovery('export', id)).stderr).toContain('--overwrite');
  const { enrichedAt, ...copied } = { ...planned, id: expect.not.stringMatching(id), sourcesUsed: [] };
  expect(await getData('import', `${id}.json`)).toMatchObject(copied);
});

it.each([
  [['start'], '--company and --description'],
  [['import', 'prose.txt'], 'Add --company'],
  [['import', 'two.md'], '"Contoso" and "Fabrikam"'],
  [['import', 'list.json'], 'not a discovery in JSON'],
  [['import', 'checkout'], 'no file'],
])('rejects %j with a next step', async (args, step) => {
  expect(await discovery(...args)).toMatchObject({ exitCode: 2, stderr: expect.stringContaining(step) });
});

it('offers an agent a prompt for each step', async () => {
  const client = await connectClient('1.x', groundwork);
  try {
    const { prompts } = await client.listPrompts();
    expect(prompts.map(({ name }) => name)).toEqual(['discover', 'ideate', 'select', 'plan', 'build']);
    expect(prompts[1].arguments).toEqual([{ name: 'id', description: expect.any(String), required: false }]);
    const getText = async (name, given) =>
      (await client.getPrompt({ name, arguments: given })).messages[0].content.text;
    expect(await getText('ideate', { id: 'contoso-1' })).toContain('"contoso-1"');
    expect(await getText('discover')).toContain('start_discovery');
    await expect(getText('plan', { other: 'x' })).rejects.toThrow('other');
  } finally {
    await client.close();
  }
});
