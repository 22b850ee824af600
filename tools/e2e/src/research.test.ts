import { existsSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import {
  BIN,
  CliHarness,
  connectClient,
  createTempDirectory,
  RunningProcess,
  startNats,
  waitUntil,
  writeFiles,
} from '@groundwork/testing';
import { call } from './gateway-calls';

const TOKEN = `ghp_${'a1B2'.repeat(9)}`;
const [RABBIT, NATS] = ['docs/adr/0001-use-rabbitmq.md', 'docs/adr/0002-move-to-nats.md'];
const step = (n) => `export function ledgerStep${n}() {\n${'  log("ledger \\"step\\" 語");\n'.repeat(40)}}\n`;
const PROJECT = {
  'src/webhooks.ts': 'export function verifyWebhook(signature: string) {\n  return signature === "```";\n}\n',
  'src/bus/publish.ts': 'export function publish() {}\n',
  ...Object.fromEntries([1, 2, 3, 4, 5, 6, 7].map((n) => [`src/ledger-${n}.ts`, step(n)])),
  [RABBIT]: `# Use RabbitMQ\n\n## Status\n\nSuperseded by [2](0002-move-to-nats.md)\n\n## Decision\n\nRabbitMQ is the broker for \`src/bus/\`.\n`,
  [NATS]: `# Move to NATS\n\n- Status: accepted\n- Date: 2024-03-01\n\n## Decision\n\nIt is one small program. We tried it with ${TOKEN}.\n`,
  'notes/tabs.md': '---\nstatus: proposed\n---\n# Indent with tabs\n\n## Decision Outcome\n\nTabs.\n',
  'docs/adr/template.md': '# Title\n\n- Status: accepted\n\n## Decision\n\nSay what.\n',
};

/** Two projects whose directories are both called "app". */
const others = createTempDirectory({
  'one/app/billing.py': 'def charge_invoice():\n    pass\n',
  'two/app/payments.py': 'def charge_invoice():\n    pass\n',
});
const CONFIG = { research: { projects: { one: `${others}/one/app`, two: { path: `${others}/two/app` } } } };

describe.each(['in one process', 'with NATS'])('research %s', (mode) => {
  let groundwork, gateway, nats, local, remote;
  const ask = async (question, more) => (await call(local, 'research', { question, ...more })).data;
  const list = async (args) => (await call(local, 'list_decisions', args)).data.decisions;

  beforeAll(async () => {
    groundwork = new CliHarness(PROJECT).configure(CONFIG);
    symlinkSync(others, path.join(groundwork.project, 'out'));
    if (mode === 'with NATS') {
      nats = await startNats();
      groundwork.env.NATS_URL = nats.url;
      await groundwork.startService('context-enricher');
    }
    gateway = await groundwork.serve();
    [local, remote] = await Promise.all([connectClient('1.x', groundwork), connectClient('2.x', gateway)]);
    // The clients check each result against the output schema that they have listed.
    await Promise.all([local.listTools(), remote.listTools()]);
  });
  afterAll(async () => {
    await Promise.all([local.close(), remote.close()]);
    await groundwork.stopAll();
    await nats?.stop();
  });

  it('cites the lines that answer a "where" question', async () => {
    const answer = await ask('Where do we verify webhooks?');
    expect(answer.evidence[0]).toMatchObject({ source: 'files', path: 'src/webhooks.ts', startLine: 1 });
    expect(answer).toMatchObject({ needsWebSearch: false, filesAnalysed: Object.keys(PROJECT).length });
    expect(answer.summary).toContain('src/webhooks.ts:1');
  });

  it.each(['Why did we choose RabbitMQ?', 'RabbitMQ broker', 'What governs src/bus/publish.ts?'])(
    'answers "%s" with the successor first, and the old record marked',
    async (question) => {
      const answer = await ask(question);
      expect(answer.evidence.slice(0, 2)).toMatchObject([
        { path: NATS, note: 'accepted, 2024-03-01' },
        { path: RABBIT, note: `superseded by ${NATS}` },
      ]);
      expect(JSON.stringify(answer)).not.toContain(TOKEN);
    },
  );

  it('gives nonsense the same low confidence each time', async () => {
    const answers = [];
    for (let time = 0; time < 3; time++) answers.push(await ask('Why do purple giraffes publish jam?'));
    expect(new Set(answers.map(({ confidence }) => confidence)).size).toBe(1);
    expect(answers[2].confidence).toBeLessThan(0.6);
    expect(answers[2]).toMatchObject({ needsWebSearch: true, unmatchedWords: ['purple', 'giraffes', 'jam'] });
  });

  it('keeps a whole result within 12 KB', async () => {
    const result = await remote.callTool({ name: 'research', arguments: { question: 'ledger step' } });
    expect(result.structuredContent.data.evidence).toHaveLength(6);
    expect(Buffer.byteLength(JSON.stringify(result))).toBeLessThan(12_000);
  });

  it('lists a status from a heading, a bullet and front matter, and no template', async () => {
    expect(await list({})).toMatchObject([
      { path: RABBIT, status: 'superseded' },
      { path: NATS, status: 'accepted' },
      { path: 'notes/tabs.md', status: 'proposed' },
    ]);
    expect(await list({ adrDirectory: './notes/' })).toHaveLength(1);
    expect(await list({ file: path.join(groundwork.project, 'src/bus/publish.ts') })).toHaveLength(2);
  });

  it.each(['..', 'out', 'missing', others])('rejects the directory of records %s', async (adrDirectory) => {
    expect((await call(remote, 'research', { question: 'why?', adrDirectory })).error.code).toBe(
      'VALIDATION_ERROR',
    );
  });

  it('tells apart two projects whose directories share a name', async () => {
    const first = async (project) =>
      (await call(remote, 'research', { question: 'charge invoice', project })).data.evidence.map(
        (item) => item.path,
      );
    expect(await Promise.all([first('one'), first('two')])).toEqual([['billing.py'], ['payments.py']]);
  });

  it('takes a directory only from the local user', async () => {
    const request = { question: 'charge invoice', project: `${others}/one/app` };
    expect((await call(local, 'research', request)).success).toBe(true);
    expect((await call(remote, 'research', request)).error).toMatchObject({
      code: 'PROJECT_NOT_FOUND',
      suggestion: expect.stringContaining('one, two'),
    });
  });

  it('rejects a question over the limit', async () => {
    expect((await call(local, 'research', { question: 'a'.repeat(4001) })).error.code).toBe('TOO_LARGE');
  });

  it('reports each source in health and in metrics', async () => {
    const { checks } = (await call(remote, 'get_health', {})).data;
    expect(checks).toContainEqual(expect.objectContaining({ name: 'graph', detail: '3 decision records' }));
    expect(checks).toContainEqual(expect.objectContaining({ name: 'files', status: 'ok' }));
    await call(remote, 'research', { question: 'Why NATS?' });
    const headers = { authorization: `Bearer ${gateway.token}` };
    const metrics = await (await fetch(new URL('/metrics', gateway.url), { headers })).text();
    expect(metrics).toMatch(
      /research_source_duration_seconds_count\{source="graph",outcome="success"\} [1-9]/,
    );
    expect(metrics).toMatch(/research_confidence_count\{source="overall"\} [1-9]/);
  });

  it('takes a project on the command line as a directory or a name, here or at a gateway', async () => {
    const env = { GROUNDWORK_TOKEN: gateway.token };
    for (const flags of [[`${others}/two/app`], ['two'], ['two', '--url', gateway.url]]) {
      const { stdout } = await groundwork.run(['research', 'charge', 'invoice', '--project', ...flags], {
        env,
      });
      expect(stdout).toMatch(/^payments\.py:1/m);
    }
  });

  it('sees a new record', async () => {
    writeFiles(groundwork.project, {
      'notes/0009-spaces.md': '# Spaces\n\nStatus: accepted\nSupersedes [it](tabs.md)\n\n## Decision\n\nTwo.',
    });
    await waitUntil(async () => expect(await list({ status: 'superseded' })).toHaveLength(2));
  });
});

describe('the command line', () => {
  const groundwork = new CliHarness(PROJECT);
  const printed = async (line) => (await groundwork.run(line.split(' '))).stdout;

  it('prints an answer for a user, and as markdown that a file cannot break out of', async () => {
    expect(await printed('research verify webhooks')).toMatch(
      /^ {2}1 {2}export function verifyWebhook[^]*^Confidence 0\.\d\d/m,
    );
    expect(await printed('research --markdown verify <webhooks>')).toMatch(
      /^# verify \\<webhooks\\>\n[^]*^````ts\nexport function verifyWebhook[^]*^````$/m,
    );
  });

  it('lists and draws decisions', async () => {
    expect(await printed('decision list --status accepted')).toMatch(
      /^PATH.*\ndocs\S+ +accepted +Move to NATS +2024-03-01\n$/,
    );
    expect(await printed('decision list --mermaid')).toMatch(/^flowchart LR\n[^]*d2 == supersedes ==> d1/);
  });

  it.each(['/', groundwork.userHome])('indexes nothing from %s, and names --project', async (cwd) => {
    const env = { ...groundwork.env, GROUNDWORK_HOME: createTempDirectory() };
    const run = (...flags) =>
      new RunningProcess(process.execPath, [BIN, 'research', 'webhooks', ...flags], { cwd, env }).finished;
    expect(await run()).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('--project') });
    expect(existsSync(path.join(env.GROUNDWORK_HOME, 'indexes'))).toBe(false);
    expect((await run('--project', groundwork.project)).stdout).toContain('src/webhooks.ts');
  });
});
