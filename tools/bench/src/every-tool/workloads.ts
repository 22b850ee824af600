import { appendFileSync } from 'node:fs';
import { type ScriptedModel, writeFiles } from '@groundwork/testing';

type Input = Record<string, unknown>;

/** What a workload can use. `size` is 1 for a usual input, and 10 for ten times that. */
export interface WorkloadContext {
  readonly size: number;
  /** Unique among the calls of this tool. */
  readonly id: string;
  readonly model: ScriptedModel;
  /** Makes a set-up call, which is not timed. */
  readonly call: (tool: string, input: Input) => Promise<Input>;
}

const several = <T>(count: number, make: (index: number) => T): T[] =>
  Array.from({ length: count }, (_, index) => make(index));
const lines = (count: number, what: string): string[] =>
  several(count, (index) => `${what} number ${index} of the stores`);
const modules = (count: number, id: string): { path: string; content: string }[] =>
  several(count, (index) => ({
    path: `src/m${index}.js`,
    content: `export const m = '${id}';\n${'// more\n'.repeat(250)}`,
  }));
const tests = (count: number, id: string): { path: string; content: string } => ({
  path: `test/${id}.test.js`,
  content: `import test from 'node:test';\nimport { m } from '../src/m0.js';\n${several(count, (index) => `test('${id} ${index}', (t) => t.assert.ok(m));`).join('\n')}`,
});
const problem = (size: number): Input => ({
  company: 'Contoso',
  description: 'Shelves run empty.',
  challenges: lines(5 * size, 'Challenge'),
});

async function project({ call, size, id }: WorkloadContext, prefix: string): Promise<string> {
  const name = `${prefix}-${id}`;
  await call('create_project', { name });
  await call('test_project', { name, files: [...modules(10 * size, id), tests(10 * size, id)] });
  return name;
}

async function discovery({ call, size }: WorkloadContext): Promise<unknown> {
  return (await call('start_discovery', problem(size))).id;
}

/** The arguments of one call of each tool. Those that list come after those that create. */
export const WORKLOADS: Readonly<Record<string, (turn: WorkloadContext) => Input | Promise<Input>>> = {
  list_processes: () => ({}),
  get_process: ({ size }) => ({ name: `team-0/large-${size}` }),
  search_processes: () => ({ query: 'how do we review a pull request' }),
  list_checklists: () => ({}),
  get_checklist: ({ size }) => ({ name: `team-0/large-${size}` }),
  research: () => ({ question: 'where is a dead replica noticed?' }),
  list_decisions: () => ({}),
  inspect_environment: () => ({ capabilities: ['host'], fresh: true }),
  enrich_context: ({ size, id }) => ({ errors: lines(size, `TypeError ${id}: cannot read`) }),
  search_web: ({ size, id }) => ({ query: `brokers ${id}`, limit: 2 * size }),
  start_discovery: ({ size }) => problem(size),
  update_discovery: async (turn) => ({
    id: await discovery(turn),
    constraints: lines(5 * turn.size, 'Constraint'),
  }),
  enrich_discovery: async (turn) => ({ id: await discovery(turn) }),
  plan_poc: async (turn) => ({
    id: await discovery(turn),
    ideas: lines(2 * turn.size, 'Idea').map((title) => ({
      title,
      feasibility: 3,
      businessValue: 4,
      humanValue: 5,
    })),
    plan: { title: 'Shelves', milestones: lines(4 * turn.size, 'Milestone') },
  }),
  get_discovery: async (turn) => ({ id: await discovery(turn) }),
  list_discoveries: () => ({}),
  delete_discovery: async (turn) => ({ id: await discovery(turn) }),
  create_repository: ({ id }) => ({ name: `new-${id}` }),
  async push_files({ call, size, id }) {
    const { owner, repo } = await call('create_repository', { name: `files-${id}` });
    return { owner, repo, branch: 'main', message: 'Add', files: modules(5 * size, id) };
  },
  create_project: async (turn) => ({ name: `fork-${turn.id}`, template: await project(turn, 'original') }),
  test_project: async (turn) => ({
    name: await project(turn, 'tested'),
    files: modules(10 * turn.size, 'changed'),
  }),
  get_project_status: async (turn) => ({ name: await project(turn, 'status') }),
  list_projects: () => ({}),
  run_poc({ model, size, id }) {
    const stub = { path: 'src/m0.js', content: 'export const m = null;\n' };
    for (const files of [[stub, tests(10 * size, id)], modules(10 * size, id)])
      model.script.push({ answer: { summary: 'Step', files } });
    return { name: `run-${id}`, goal: 'Export m' };
  },
  publish_project: async (turn) => ({ name: await project(turn, 'published') }),
  async cancel_run({ call, model, id }) {
    const asked = new Promise<void>((resolve) => model.script.push(() => (resolve(), 'silence')));
    await call('run_poc', { name: `cancelled-${id}`, goal: 'Export m', waitSeconds: 0 });
    await asked;
    return { name: `cancelled-${id}` };
  },
  async deploy_project({ call, size, id }) {
    const name = `worker-${id}`;
    const files = modules(10 * size, id);
    const imports = files.map(({ path }) => `import '../${path}';\n`).join('');
    const { path } = await call('create_project', { name, template: 'cloudflare-worker' });
    writeFiles(String(path), Object.fromEntries(files.map(({ path, content }) => [path, content])));
    appendFileSync(`${String(path)}/src/index.js`, imports);
    return { name };
  },
  unlock_test: async (turn) => ({ name: await project(turn, 'unlocked'), path: tests(1, turn.id).path }),
  delete_project: async (turn) => ({ name: await project(turn, 'deleted') }),
  get_health: () => ({}),
  read_audit: ({ size }) => ({ limit: 20 * size }),
  search_tools: () => ({ query: 'measure a gateway' }),
  call_tool: ({ size }) => ({ name: 'echo_echo', arguments: { text: 'x', bytes: 10_000 * size } }),
  echo_echo: ({ size }) => ({ text: 'x', bytes: 10_000 * size }),
};

export const ELICITING_TOOLS = ['unlock_test', 'delete_project', 'delete_discovery'];
