import path from 'node:path';
import { defineCli } from '@groundwork/commands';
import { getServiceSettings } from '@groundwork/config';
import { processDocs } from '@groundwork/process-docs/contract';
import type { InitFlags } from './init/init';
import { processDocsRenderers } from './renderers';

export default defineCli({
  groups: {
    process: "Search and read the team's procedures",
    checklist: "Read the team's checklists",
  },
  renderers: processDocsRenderers,
  commands: [
    {
      name: 'init',
      section: 'setup',
      description: "Find this project's docs, runbooks and checklists, and use them as its handbook",
      options: [
        { flags: '-y, --yes', description: 'Take the suggested directories without asking' },
        {
          flags: '--processes <folder...>',
          description: 'The directories of procedures, relative to the project',
        },
        {
          flags: '--checklists <path...>',
          description: 'The directories or files of checklists, relative to the project',
        },
      ],
      run: async (context, flags: InitFlags) => (await import('./init/init')).runInit(context, flags),
    },
  ],
  getForwardedVariables: (settings) => {
    const { processes, checklists, variables } = getServiceSettings(settings, processDocs);
    return Object.fromEntries(
      [processes, checklists].map(({ variable, paths }) => [
        variable,
        variables[variable] && paths.join(path.delimiter),
      ]),
    );
  },
});
