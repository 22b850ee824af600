import { readFileSync } from 'node:fs';
import {
  CliHarness,
  connectClient,
  createTempDirectory,
  FakeGitHub,
  FakeWebProvider,
  runGitSync,
  ScriptedModel,
  StdioUpstream,
  waitUntil,
  writeFiles,
} from '@groundwork/testing';
import {
  CHEAT,
  createScaffold,
  createWriteResponse,
  GOAL,
  HALF_RIGHT,
  RIGHT,
  SCAFFOLD,
  UNLOADABLE,
  WRONG,
} from './fixtures/scripted-poc';

let groundwork, model, github, client;

beforeEach(async () => {
  [model, github] = await Promise.all([ScriptedModel.start(), FakeGitHub.start()]);
  groundwork = new CliHarness().configure({ model: model.config, github: github.config });
  client = undefined;
});
afterEach(async () => {
  await client?.close();
  await groundwork.stopAll();
  model.stop();
  await github.stop();
});

async function call(name, args, options) {
  client ??= await connectClient('2.x', groundwork);
  return (await client.callTool({ name, arguments: { name: 'demo', ...args } }, options)).structuredContent;
}
const run = async (args, options) => (await call('run_poc', args, options)).data;
const status = async () => (await call('get_project_status')).data;
const asked = (times) => waitUntil(() => expect(model.requests).toHaveLength(times), 30_000);
const summaries = ({ iterations }) => iterations.map(({ summary }) => summary);

it('goes from a goal to passing, published tests, past two wrong answers, a cheat and a kill', async () => {
  model.script.push(SCAFFOLD, WRONG, 'silence', HALF_RIGHT, CHEAT, RIGHT);
  groundwork.env.GITHUB_TOKEN = github.token;
  const hosted = () => github.repositories.git('test-user/demo', 'log', '--format=%s', 'main');
  const first = groundwork.start(['project', 'run', 'demo', GOAL, '--publish']);
  await asked(3);
  await first.printed(/Iteration 2 is failing: (2 of 4)/);
  await first.stop('SIGKILL');
  expect((await status()).run.status).toBe('paused');
  expect(hosted()).toMatch(/^Subtract\nScaffold\n/);

  const { exitCode, stdout, stderr } = await groundwork.run(['project', 'run', 'demo']);

  expect(stdout).toMatch(
    /4 {2}████ +passing.*Double\n\ndemo {2}success: the tests pass\n500 tokens in, 100 out/,
  );
  expect(stderr).toMatch(
    /Resuming[^]*Tokens so far: 300 in[^]*Rejected the answer: test\/numbers.test.js is locked/,
  );
  expect(exitCode).toBe(0);
  expect(model.requests[3].text).toMatch(
    /## src\/a\/b.js\n```\nexport const add = \(a, b\) => a - b[^]*adds, at test\/numbers.test.js:3/,
  );
  expect(model.requests[5].text).toMatch(/was rejected\ntest\/numbers.test.js is locked/);
  expect(hosted()).toMatch(/^Double\nAdd\nSubtract\nScaffold\n/);
  const project = await status();
  expect(project.repository.commit).toBe(project.commit);
  expect(summaries(project)).toEqual(['Scaffold', 'Subtract', 'Add', 'Double']);
  expect(project).toMatchObject({ run: { status: 'success' }, tokens: { input: 500, output: 100 } });
  expect(readFileSync(`${project.path}/test/numbers.test.js`, 'utf8')).toContain('double(4), 8)');
  expect((await groundwork.run(['audit', '--tool', 'create_project', '--json'])).stdout).toContain(
    'project_created',
  );
}, 90_000);

it('reports a failed push, and goes on', async () => {
  groundwork.env.GITHUB_TOKEN = github.token;
  github.repositories.create('test-user/demo');
  model.script.push(SCAFFOLD, RIGHT);
  expect(await run({ goal: GOAL, publish: true })).toMatchObject({
    status: 'success',
    publishError: { code: 'ALREADY_EXISTS' },
  });
});

it("publishes to an organization's repository, or to a remote", async () => {
  groundwork.env.GITHUB_TOKEN = github.token;
  model.script.push(SCAFFOLD, RIGHT, SCAFFOLD, RIGHT);
  await groundwork.run(['project', 'run', 'first', GOAL, '--organization', 'test-org', '--repo', 'sums']);
  expect(github.repositories.git('test-org/sums', 'log', '--format=%s', 'main')).toMatch(
    /^Double\nScaffold\n/,
  );
  expect(github.count('create_repository')).toBe(1);

  const remote = createTempDirectory();
  runGitSync(remote, ['init', '--bare']);
  await run({ goal: GOAL, remote });
  expect(runGitSync(remote, ['log', '--format=%s', 'main'])).toMatch(/^Double\nScaffold\n/);
});

it('starts no run whose target is unusable, or holds a credential that it would have to store', async () => {
  const remote = `${github.url}/test-user/demo.git`;
  for (const target of [
    { remote, repo: 'sums' },
    { remote, publish: false },
    { remote: remote.replace('//', '//ada:secret@') },
  ])
    expect((await call('run_poc', { goal: GOAL, ...target })).error.code).toBe('VALIDATION_ERROR');
  expect((await call('get_project_status')).error.code).toBe('PROJECT_NOT_FOUND');
});

it('takes only acceptance tests that load and fail', async () => {
  model.script.push(createScaffold('a + b', 'a * 2'), UNLOADABLE, SCAFFOLD, RIGHT);
  const result = await run({ plan: { title: GOAL, acceptanceCriteria: ['Two and three make five'] } });
  expect(result).toMatchObject({ status: 'success', reason: 'tests_passed' });
  expect(summaries(result)).toEqual(['Scaffold', 'Double']);
  expect(model.requests.map(({ text }) => text)).toEqual([
    expect.stringContaining('- Two and three make five'),
    expect.stringContaining('No test in a new file failed'),
    expect.stringMatching(/did not run[^]*src\/a\/b.js/),
    expect.not.stringContaining('was rejected\n'),
  ]);
});

it('builds a Python plan from the Python template', async () => {
  model.script.push(
    createWriteResponse('Scaffold', {
      'app/pages.py': 'def count(text):\n    raise NotImplementedError\n',
      'tests/test_pages.py':
        'from app.pages import count\n\ndef test_count():\n    assert count("a\\fb") == 2\n',
    }),
    createWriteResponse('Count', { 'app/pages.py': 'def count(text):\n    return text.count("\\f") + 1\n' }),
  );
  const { stdout } = await groundwork.run([
    'project',
    'run',
    'demo',
    '--plan',
    'a Python FastAPI service for documents',
    '--json',
  ]);
  expect(JSON.parse(stdout).data).toMatchObject({ template: 'python', status: 'success' });
});

it('ends on its best iteration at the limit, and goes on only when told to', async () => {
  model.script.push(SCAFFOLD, HALF_RIGHT, WRONG, RIGHT);
  const result = await run({ goal: GOAL, maxIterations: 3 });
  expect(result).toMatchObject({ status: 'partial', reason: 'iteration_limit', tests: { passed: 3 } });
  expect(readFileSync(`${(await status()).path}/src/a/b.js`, 'utf8')).toContain('a + b');

  expect(await run()).toEqual(result);
  expect(summaries(await run({ resume: true }))).toEqual([
    'Scaffold',
    'Add',
    'Subtract',
    'Go back to iteration 2',
    'Double',
  ]);
  expect(await run({ goal: GOAL })).toMatchObject({ status: 'success' });
  expect(model.requests).toHaveLength(4);
});

it('searches the web when failures come twice, and stops when it is stuck', async () => {
  const web = await FakeWebProvider.start([
    { title: 'Sums', url: 'https://sums.example/', text: 'Use the plus sign.' },
  ]);
  groundwork.configure({
    model: model.config,
    runs: { stuckAfter: 3 },
    web: { provider: 'searxng', url: web.url },
  });
  model.script.push(SCAFFOLD, WRONG, WRONG, WRONG);
  const result = await run({ goal: GOAL }).finally(web.stop);
  expect(result).toMatchObject({ status: 'failed', reason: 'stuck' });
  expect(model.requests.map(({ text }) => text.includes('Use the plus sign.'))).toEqual([
    false,
    false,
    false,
    true,
  ]);
});

it.each([
  ['stuck', { stuckAfter: 2 }, [SCAFFOLD, CHEAT, CHEAT], undefined],
  ['token_budget', { tokens: 120 }, [SCAFFOLD], undefined],
  ['time_budget', { seconds: 0.5 }, ['silence'], undefined],
  ['error', {}, [{ status: 401 }], 'AUTH_FAILED'],
])('stops with the reason %s', async (reason, runs, script, code) => {
  groundwork.configure({ model: model.config, runs });
  model.script.push(...script);
  const result = await run({ goal: GOAL });
  expect([result.status, result.reason, result.error?.code]).toEqual(['failed', reason, code]);
});

it("answers while it runs, keeps to one run, is cancelled, and takes in a user's edits", async () => {
  model.script.push(SCAFFOLD, HALF_RIGHT, WRONG, 'silence');
  const { id, status: atOnce } = await run({ goal: GOAL, waitSeconds: 0 });
  expect(atOnce).toBe('running');
  await asked(4);
  const steps = [];
  expect(await run({ waitSeconds: 0.3 }, { onprogress: ({ message }) => steps.push(message) })).toMatchObject(
    { id, status: 'running' },
  );
  expect(steps).toContain('Iteration 2 is failing: 3 of 4 tests passed');
  expect((await call('run_poc', { goal: 'Something else' })).error.code).toBe('ALREADY_EXISTS');

  expect((await call('cancel_run')).data).toMatchObject({
    status: 'partial',
    reason: 'cancelled',
    tests: { passed: 3 },
  });

  const [{ path, content }] = RIGHT.answer.files;
  writeFiles((await status()).path, { [path]: content });
  expect(await run({ resume: true })).toMatchObject({ status: 'success', tokens: { input: 0 } });
});

it("keeps others' work when it goes back to its best iteration", async () => {
  model.script.push(SCAFFOLD, HALF_RIGHT, WRONG, 'silence');
  await run({ goal: GOAL, waitSeconds: 0 });
  await asked(4);
  const { path } = await status();
  await call('test_project', { files: [{ path: 'agent.md', content: 'agent' }] });
  writeFiles(path, { 'README.md': 'person' });

  expect((await call('cancel_run')).data).toMatchObject({ status: 'partial', tests: { passed: 3 } });
  const kept = ['agent.md', 'README.md'].map((file) => readFileSync(`${path}/${file}`, 'utf8'));
  expect(kept).toEqual(['agent', 'person']);
});

it('asks again when a file has changed while the model was rewriting it', async () => {
  const editedMeanwhile = async () => {
    writeFiles((await status()).path, { 'src/a/b.js': '// My own line' });
    return HALF_RIGHT;
  };
  model.script.push(SCAFFOLD, editedMeanwhile, RIGHT);
  expect(summaries(await run({ goal: GOAL }))).toEqual(['Scaffold', 'Double']);
  expect(model.requests[2].text).toContain('// My own line');
});

it('stops, and does not blame the model, when a locked test is changed in the directory', async () => {
  const editedMeanwhile = async () => {
    writeFiles((await status()).path, { 'test/numbers.test.js': '// Mine' });
    return RIGHT;
  };
  model.script.push(SCAFFOLD, editedMeanwhile, RIGHT);
  expect(await run({ goal: GOAL })).toMatchObject({ reason: 'error', error: { code: 'FORBIDDEN' } });
  expect(model.requests).toHaveLength(2);
});

it('tests what was published after a success, when it is resumed', async () => {
  groundwork.env.GITHUB_TOKEN = github.token;
  model.script.push(SCAFFOLD, RIGHT, RIGHT);
  await run({ goal: GOAL });
  writeFiles((await status()).path, { 'src/a/b.js': WRONG.answer.files[0].content });
  await call('publish_project');
  expect(summaries(await run({ resume: true })).slice(2)).toEqual([
    'Test the edits made in the directory',
    'Double',
  ]);
});

it.each([
  ['SIGINT', { status: 'failed', reason: 'cancelled' }],
  ['SIGTERM', { status: 'paused' }],
])('after %s to the command, is %j', async (signal, expected) => {
  model.script.push('silence');
  const command = groundwork.start(['project', 'run', 'demo', GOAL]);
  await command.printed(/(Asking scripted)/);
  expect((await command.stop(signal)).exitCode).toBe(130);
  expect((await status()).run).toMatchObject(expected);
  expect((await call('cancel_run')).data).toMatchObject({ status: 'failed', reason: 'cancelled' });
});

it('says that it has created a project, where, and of what name it may be a slip', async () => {
  model.script.push('silence');
  await groundwork.run(['project', 'create', 'dmeo']);
  const command = groundwork.start(['project', 'run', 'demo', GOAL]);
  await command.printed(/(Asking scripted)/);
  const { stdout, stderr } = await command.stop('SIGINT');
  const { path } = await status();
  expect(stderr).toContain(`Created demo from node, in ${path}. Did you mean "dmeo"?`);
  expect(stdout).toBe(`demo  cancelled\n0 tokens in, 0 out\n${path}\n`);
  expect((await groundwork.run(['project', 'list'])).stdout).toMatch(/demo +untested +0 +cancelled/);
});

it('reports the run that --wait-seconds leaves as paused, unless a gateway holds it', async () => {
  model.script.push('silence', 'silence');
  const leave = async () =>
    (await groundwork.run(['project', 'run', 'demo', GOAL, '--wait-seconds', '0'])).stdout;
  expect(await leave()).toContain('demo  paused');
  await run({ waitSeconds: 0 });
  expect(await leave()).toContain('demo  running');
});

it('stops a run when another branch is checked out, and neither changes nor publishes that branch', async () => {
  const directory = (await call('create_project')).data.path;
  const remote = createTempDirectory();
  const mainTip = runGitSync(directory, ['rev-parse', 'main']);
  runGitSync(remote, ['init', '--bare']);
  runGitSync(directory, ['checkout', '-b', 'experiment']);
  model.script.push(SCAFFOLD, () => (runGitSync(directory, ['checkout', 'main']), RIGHT), RIGHT);

  expect((await run({ goal: GOAL, remote })).error.message).toContain('works on branch "experiment"');
  expect([runGitSync(directory, ['rev-parse', 'main']), runGitSync(remote, ['branch'])]).toEqual([
    mainTip,
    'experiment',
  ]);

  runGitSync(directory, ['checkout', 'experiment']);
  expect((await run({ resume: true })).status).toBe('success');
});

it('offers the model only the read-only tools that are listed for runs', async () => {
  const tools = [{ name: 'send', inputSchema: { type: 'object' } }];
  const [docs, other] = [new StdioUpstream({ tools }), new StdioUpstream()];
  groundwork.behindGateway({ docs: docs.entry, other: other.entry }).configure({
    model: model.config,
    runs: { tools: ['docs_e*', 'docs_send'] },
    upstreams: { docs: { allow: 'send', deny: 'environment' } },
  });
  model.script.push(
    { tool: 'docs_send', input: {} },
    { tool: 'docs_echo', input: { word: 'abacus' } },
    SCAFFOLD,
    RIGHT,
  );

  const { stderr, exitCode } = await groundwork.run(['project', 'run', 'demo', GOAL]);

  expect([exitCode, model.requests[0].tools]).toEqual([0, ['docs_echo']]);
  expect(stderr).toContain('Calling docs_echo');
  expect([docs.getCalls('echo').length, docs.getCalls('send').length, other.pids]).toEqual([1, 0, []]);
  expect(model.requests[2].body.messages.at(-1)).toMatchObject({
    role: 'tool',
    content: expect.stringContaining('abacus'),
  });
  expect((await groundwork.run(['audit', '--json'])).stdout).toContain('docs_echo');
});

it('applies a deny that is added during a run', async () => {
  const docs = new StdioUpstream();
  const config = { model: model.config, runs: { tools: ['docs_echo'] } };
  groundwork.behindGateway({ docs: docs.entry }).configure(config);
  const denyThenCall = () => {
    groundwork.configure({ ...config, upstreams: { docs: { deny: 'echo' } } });
    return { tool: 'docs_echo', input: {} };
  };
  model.script.push(denyThenCall, SCAFFOLD, RIGHT);

  expect((await groundwork.run(['project', 'run', 'demo', GOAL])).exitCode).toBe(0);
  expect(model.requests[1].text).toContain('it is denied');
  expect(docs.getCalls('echo')).toEqual([]);
});

it('rejects what cannot run, and leaves no project behind', async () => {
  groundwork.configure({ runs: { planCharacters: 50 } }).env.OPENAI_API_KEY = 'for-another-program';
  expect((await call('run_poc', { goal: GOAL })).error).toMatchObject({
    code: 'NOT_CONFIGURED',
    suggestion: expect.stringContaining('test_project'),
  });
  expect((await call('run_poc', { plan: 'x'.repeat(51) })).error.code).toBe('TOO_LARGE');
  expect((await call('run_poc')).error.code).toBe('PROJECT_NOT_FOUND');
  await call('create_project');
  expect((await call('cancel_run')).error.message).toBe('demo has had no run.');
});
