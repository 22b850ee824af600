import { defineCli } from '@groundwork/commands';
import { startDiscovery } from '@groundwork/discovery-enricher/contract';
import type { ExportFlags } from './export/export';
import type { ImportFlags } from './import/import';
import { discoveryRenderers } from './renderers';

const ID_ARGUMENT = { '<id>': 'An id from "groundwork discovery list"' };

export default defineCli({
  groups: { discovery: 'Go from a business problem to the plan for a proof of concept' },
  renderers: discoveryRenderers,
  overrides: [
    {
      tool: startDiscovery,
      interactive: {
        description: 'On a terminal, without --company and --description, it interviews you.',
        run: async (context, partialInput) =>
          (await import('./interview/interview')).startInterview(context, partialInput),
      },
    },
  ],
  commands: [
    {
      name: 'discovery resume',
      description: 'Go on with the interview where it was left',
      arguments: ID_ARGUMENT,
      run: async (context, { id }: { id: string }) =>
        (await import('./interview/interview')).resumeInterview(context, id),
    },
    {
      name: 'discovery import',
      description: 'Start a discovery from a file of notes',
      arguments: { '<file>': 'Markdown, plain text, or the JSON of an export' },
      options: [
        { flags: '--company <name>', description: 'The company, in place of a "Company:" line' },
        { flags: '--industry <name>', description: 'The industry, in place of an "Industry:" line' },
      ],
      run: async (context, { file, ...flags }: ImportFlags & { file: string }) =>
        (await import('./import/import')).importNotes(context, file, flags),
    },
    {
      name: 'discovery export',
      description: 'Write a report in markdown, and the record as JSON',
      arguments: ID_ARGUMENT,
      options: [
        { flags: '--folder <folder>', description: 'Where to write <id>.md and <id>.json. By default, here' },
        { flags: '--overwrite', description: 'Replace an earlier export' },
      ],
      run: async (context, { id, ...flags }: ExportFlags & { id: string }) =>
        (await import('./export/export')).exportDiscovery(context, id, flags),
    },
  ],
});
