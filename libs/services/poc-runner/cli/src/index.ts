import { defineCli, defineToolOverride, EXIT_CODES } from '@groundwork/commands';
import { testProject } from '@groundwork/poc-runner/contract';
import { runPocOverride } from './follow-run';
import { projectRenderers } from './render/projects';
import { publishingRenderers } from './render/publishing';
import { runRenderers } from './render/runs';

export default defineCli({
  groups: { project: 'Create, test and inspect proofs of concept' },
  renderers: [...projectRenderers, ...runRenderers, ...publishingRenderers],
  overrides: [
    runPocOverride,
    defineToolOverride({
      tool: testProject,
      // Makes `project test && project publish` publish only if the tests pass.
      getExitCode: ({ status }, _input, isToolCommand) =>
        isToolCommand && status !== 'passing' ? EXIT_CODES.failed : undefined,
    }),
  ],
  commands: [
    {
      name: 'project preview',
      description: 'Serve a project from its sandbox, on a loopback port',
      arguments: { '<name>': "The project's name" },
      options: [
        {
          flags: '--port <number>',
          description: 'The port to listen on (default: any free one)',
          type: 'port',
        },
      ],
      run: async (context, { name, port = 0 }: { name: string; port?: number }) =>
        (await import('./preview')).runPreview(context, name, port),
    },
  ],
});
