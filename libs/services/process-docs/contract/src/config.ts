import { type ConfigContext, defineConfig, OneOrMany } from '@groundwork/contracts';
import * as z from 'zod';

const HandbookChoice = z.strictObject({
  processes: OneOrMany.optional().describe('Directories of procedures, relative to the project.'),
  checklists: OneOrMany.optional().describe('Directories of checklists, relative to the project.'),
});
export type HandbookChoice = z.infer<typeof HandbookChoice>;

const VARIABLES = { processes: 'PROCESS_DIR', checklists: 'CHECKLIST_DIR' } as const;

/** The directories from which one kind of handbook document is read. */
export interface HandbookDirectories {
  /** Absolute paths. Empty when there is no project and `variable` is unset. */
  readonly paths: readonly string[];
  readonly variable: 'PROCESS_DIR' | 'CHECKLIST_DIR';
  /** Set when the directories are in a checkout, which is untrusted: symlinks must resolve inside this path. */
  readonly confinedTo?: string;
}

export const config = defineConfig({
  sections: {
    handbooks: z
      .record(z.string(), HandbookChoice)
      .default({})
      .describe("Each project's handbook, by the project's path. `groundwork init` writes this."),
  },
  listProjectRoots: ({ handbooks }) => Object.keys(handbooks),
  resolve: ({ handbooks }, context) => ({
    processes: resolveDirectories('processes', handbooks, context),
    checklists: resolveDirectories('checklists', handbooks, context),
  }),
});

function resolveDirectories(
  kind: keyof HandbookChoice,
  handbooks: Readonly<Record<string, HandbookChoice>>,
  context: ConfigContext,
): HandbookDirectories {
  const { project } = context;
  const variable = VARIABLES[kind];
  const variablePaths = context.readPathList(variable);
  if (variablePaths) return { variable, paths: variablePaths };
  if (project === undefined) return { variable, paths: [] };
  const paths = (handbooks[project]?.[kind] ?? [kind]).map((directory) =>
    context.resolvePath(project, directory),
  );
  const isInCheckout = paths.every((directory) => context.isWithin(project, directory));
  return isInCheckout ? { variable, paths, confinedTo: project } : { variable, paths };
}
