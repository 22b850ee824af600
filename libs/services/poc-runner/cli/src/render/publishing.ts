import { defineRenderer, type Renderer, type Terminal } from '@groundwork/commands';
import { deployProject, type ProjectSummary, publishProject } from '@groundwork/poc-runner/contract';

export const publishingRenderers: readonly Renderer[] = [
  defineRenderer(publishProject, (published, terminal) => {
    const { bold, cyan } = terminal.colours;
    const { name, url, branch, commit, skippedCommits } = published;
    if (published.created) terminal.print(`Created a ${published.private ? 'private' : 'public'} repository`);
    const revision = `${bold(branch)} at ${commit.slice(0, 7)}`;
    terminal.print(published.pushed ? `Published ${bold(name)} to ${revision}` : `Nothing new: ${revision}`);
    if (skippedCommits.length > 0)
      terminal.print(`Left out for a secret: ${skippedCommits.map((id) => id.slice(0, 7)).join(', ')}`);
    terminal.print(cyan(url));
    warnIfTestsNotPassing(name, published.tests, terminal);
  }),
  defineRenderer(deployProject, ({ name, worker, bytes, url, version = '', tests }, terminal) => {
    const { bold, cyan } = terminal.colours;
    const workerLabel = `${bold(worker)} (${bytes.toLocaleString('en')} bytes)`;
    terminal.print(
      url === undefined
        ? `${workerLabel} builds. Nothing was uploaded.`
        : `Deployed ${workerLabel} as version ${version}\n${cyan(url)}`,
    );
    warnIfTestsNotPassing(name, tests, terminal);
  }),
];

function warnIfTestsNotPassing(
  name: string,
  tests: ProjectSummary['status'] | undefined,
  terminal: Terminal,
): void {
  if (tests === 'failing')
    terminal.printNote(`The tests of this commit fail. See: groundwork project status ${name}`);
  if (tests === 'untested')
    terminal.printNote(`This commit is untested. Test it with: groundwork project test ${name}`);
}
