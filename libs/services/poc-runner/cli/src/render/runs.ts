import { defineRenderer, type Terminal, toCommandSuggestion, type ToolCommand } from '@groundwork/commands';
import { cancelRun, runPoc, type RunResult } from '@groundwork/poc-runner/contract';
import { formatIterationChart, formatTestFailures } from './projects';
import { formatRunOutcome } from './run-outcome';

export const runRenderers = [defineRenderer(runPoc, renderRun), defineRenderer(cancelRun, renderRun)];

function renderRun(run: RunResult, terminal: Terminal, _input: unknown, tools: readonly ToolCommand[]): void {
  const { name, status, path, tests, tokens, repository } = run;
  const { colours } = terminal;
  const outcome = [
    `${colours.bold(name)}  ${formatRunOutcome(run, colours)}`,
    colours.dim(`${tokens.input} tokens in, ${tokens.output} out`),
    path,
    ...(repository ? [repository.url] : []),
  ];
  const sections = [
    ...(tests ? formatTestFailures(tests, colours) : []),
    formatIterationChart(run.iterations, colours),
    outcome.join('\n'),
  ];
  terminal.print(sections.filter(Boolean).join('\n\n'));
  for (const failure of [run.error, run.publishError])
    if (failure)
      terminal.printError({ ...failure, suggestion: toCommandSuggestion(failure.suggestion, tools) });
  const hasEnded = status === 'partial' || status === 'failed';
  if (status !== 'success')
    terminal.printNote(`Go on with: groundwork project run ${name}${hasEnded ? ' --resume' : ''}`);
}
