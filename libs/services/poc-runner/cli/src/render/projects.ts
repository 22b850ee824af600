import { type Colours, defineRenderer, formatTable } from '@groundwork/commands';
import {
  createProject,
  deleteProject,
  getProjectStatus,
  type Iteration,
  listProjects,
  type ProjectSummary,
  testProject,
  type TestReport,
  unlockTest,
} from '@groundwork/poc-runner/contract';
import { formatRunOutcome, formatRunState } from './run-outcome';

const BAR_WIDTH = 24;

export const projectRenderers = [
  defineRenderer(createProject, ({ name, template, path }, terminal) => {
    terminal.print(`Created ${name} from ${template}, in ${path}`);
    terminal.printNote(`Run its tests with: groundwork project test ${name}`);
  }),

  defineRenderer(listProjects, ({ projects }, terminal) => {
    const rows = projects.map(({ name, status, iterationCount, run, template, deployment, repository }) => [
      name,
      status,
      String(iterationCount),
      run ? formatRunState(run) : '',
      template,
      deployment?.url ?? repository?.url ?? '',
    ]);
    if (rows.length > 0)
      terminal.print(formatTable(['NAME', 'TESTS', 'ITERATIONS', 'RUN', 'TEMPLATE', 'URL'], rows, terminal));
    else terminal.printNote('There are no projects. Create one with: groundwork project create <name>');
  }),

  defineRenderer(getProjectStatus, (project, terminal) => {
    const { name, status, path, template, locked, iterations, tests, run, tokens } = project;
    const { colours } = terminal;
    const fieldLines = Object.entries({
      Folder: path,
      Branch: project.branch,
      Template: template,
      Locked: locked.join(', '),
      Run: run && formatRunOutcome(run, colours),
      Tokens: tokens.input + tokens.output > 0 ? `${tokens.input} in, ${tokens.output} out` : '',
      Repository: project.repository?.url,
      Deployment: project.deployment?.url,
    }).flatMap(([label, value]) => (value ? `${colours.dim(label.padEnd(11))}${value}` : []));
    const heading = [`${colours.bold(name)}  ${formatTestStatus(status, colours)}`, ...fieldLines].join('\n');
    const sections = [
      heading,
      formatIterationChart(iterations, colours),
      ...(tests ? formatTestFailures(tests, colours) : []),
    ];
    terminal.print(sections.filter(Boolean).join('\n\n'));
  }),

  defineRenderer(testProject, ({ status, iteration, tests, newlyLocked, output }, terminal) => {
    const { colours } = terminal;
    const summaryLine = `Iteration ${iteration}  ${formatTestBar(tests, tests.total, colours)}  ${formatTestStatus(status, colours)}: ${formatTestCounts(tests)}`;
    if (output && tests.failures.length === 0) terminal.printNote(output);
    terminal.print([...formatTestFailures(tests, colours), summaryLine].join('\n\n'));
    if (newlyLocked.length > 0) terminal.printNote(`Now locked: ${newlyLocked.join(', ')}`);
  }),

  defineRenderer(unlockTest, ({ path }, terminal) => terminal.print(`${path} may be changed once.`)),

  defineRenderer(deleteProject, ({ name, keptFolder }, terminal) => {
    terminal.print(`Deleted ${name}.`);
    if (keptFolder) terminal.printNote(`Your directory ${keptFolder} is still there.`);
  }),
];

function formatTestStatus(status: ProjectSummary['status'], colours: Colours): string {
  return { passing: colours.green, failing: colours.red, untested: colours.dim }[status](status);
}

function formatTestCounts({ passed, failed, skipped }: Iteration | TestReport): string {
  return `${passed} passed, ${failed} failed${skipped > 0 ? `, ${skipped} skipped` : ''}`;
}

export function formatIterationChart(iterations: readonly Iteration[], colours: Colours): string {
  const maxTestCount = Math.max(...iterations.map(({ total }) => total));
  return iterations
    .map((iteration) => {
      const columns = [
        String(iteration.number).padStart(3),
        formatTestBar(iteration, maxTestCount, colours),
        formatTestStatus(iteration.status, colours),
      ];
      return [...columns, formatTestCounts(iteration), colours.dim(iteration.summary)].join('  ');
    })
    .join('\n');
}

/**
 * Each outcome has its own character, for output without colour. Counts round up, so that a single failure is
 * visible.
 */
function formatTestBar(
  { passed, failed, skipped }: Iteration | TestReport,
  maxTestCount: number,
  colours: Colours,
): string {
  const getCellCount = (count: number): number =>
    Math.ceil(count * Math.min(1, (BAR_WIDTH - 2) / Math.max(maxTestCount, 1)));
  const paddingWidth = BAR_WIDTH - getCellCount(passed) - getCellCount(failed) - getCellCount(skipped);
  return [
    colours.green('█'.repeat(getCellCount(passed))),
    colours.red('x'.repeat(getCellCount(failed))),
    colours.dim('-'.repeat(getCellCount(skipped))),
    ' '.repeat(Math.max(paddingWidth, 0)),
  ].join('');
}

export function formatTestFailures({ failures, problem, warning }: TestReport, colours: Colours): string[] {
  const paragraphs = failures.map(({ name, file, line, message }) => {
    const location = line === undefined ? file : `${file}:${line}`;
    return `${colours.red(name)}  ${colours.dim(location)}\n${message.replace(/^(?=.)/gm, '  ')}`;
  });
  if (problem !== undefined) paragraphs.push(colours.red(problem));
  if (warning !== undefined) paragraphs.push(colours.yellow(warning));
  return paragraphs;
}
