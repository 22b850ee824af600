import { defineRenderer, type Renderer } from '@groundwork/commands';
import { createRepository, pushFiles } from '@groundwork/github-adapter/contract';

export const githubRenderers: readonly Renderer[] = [
  defineRenderer(createRepository, (created, terminal) => {
    const { bold, cyan } = terminal.colours;
    const name = bold(`${created.owner}/${created.repo}`);
    terminal.print(`Created ${name} (${created.private ? 'private' : 'public'})\n${cyan(created.url)}`);
  }),
  defineRenderer(pushFiles, ({ files, branch, url }, terminal) => {
    const { bold, cyan } = terminal.colours;
    terminal.print(`Pushed ${files} ${files === 1 ? 'file' : 'files'} to ${bold(branch)}\n${cyan(url)}`);
  }),
];
