import {
  type CodeSplittingGroup,
  type InputOptions,
  type OutputChunk,
  type OutputOptions,
  rolldown,
} from 'rolldown';

const APP_ENTRY = /\/apps\/[^/]+\/src\/main\.ts$/;

const HELP = [/cli\/src\/run-cli\.ts$/, /registry\/src\/cli-registry\.ts$/];
const ANY_COMMAND = [
  ...HELP,
  /cli\/src\/invocation\.ts$/,
  /catalog\/src\/catalog\.ts$/,
  /\/contract\/src\//,
  /tool-listings\.static\.ts$/,
  /auth\/src\/process-caller\.ts$/,
];

/** The start-up paths that a user waits for, each with the modules that it imports in sequence. */
const START_UP_PATHS = {
  help: HELP,
  serve: [...ANY_COMMAND, /commands\/serve\.ts$/, /gateway\/src\/stdio-gateway\.ts$/],
  command: [...ANY_COMMAND, /commands\/run-tool-command\.ts$/],
};

/** Code that loads later or on a worker thread. It must load only the start-up modules that it uses. */
const LAZY_PATHS = {
  service: [
    /services\/.*\.module\.ts$/,
    /host\/src\/(host|replica|run-service)\.ts$/,
    /\/report-failure\.ts$/,
  ],
  worker: [/\.worker\.ts$/, /\/(document|file)-search\.ts$/],
};

/**
 * Node takes half a millisecond to load even an empty chunk, and the bundler would split start-up into fifty. A trial
 * build shows which paths load each start-up module, and modules with the same paths become one chunk.
 */
export async function groupStartUpChunks({
  output,
  ...options
}: InputOptions & { output: OutputOptions }): Promise<CodeSplittingGroup> {
  // Chunk optimization moves shared modules into an entry's chunk, which would attribute all of it to their users.
  const trial = await rolldown({
    ...options,
    logLevel: 'silent',
    experimental: { chunkOptimization: false },
  });
  const { output: files } = await trial.generate({ ...output, minify: false });
  await trial.close();
  const chunks = files.filter((file) => file.type === 'chunk');
  const loadPaths = Object.entries({ ...START_UP_PATHS, ...LAZY_PATHS }).map(([name, roots]) => ({
    name,
    modules: collectLoadedModules(roots, chunks),
  }));

  return {
    debugName: 'start-up',
    name(id) {
      // An entry module runs its app when it is loaded, so it must not share a chunk that another app imports.
      if (APP_ENTRY.test(id)) return null;
      const names = loadPaths.filter(({ modules }) => modules.has(id)).map(({ name }) => name);
      return names.some((name) => name in START_UP_PATHS) ? names.join('-') : null;
    },
    includeDependenciesRecursively: false,
  };
}

function collectLoadedModules(roots: readonly RegExp[], chunks: readonly OutputChunk[]): Set<string> {
  const loaded = new Set(
    roots.flatMap((root) => {
      const rootChunks = chunks.filter(({ moduleIds }) => moduleIds.some((id) => root.test(id)));
      if (rootChunks.length === 0)
        throw new Error(
          `No bundled module matches ${String(root)}. Update the pattern in start-up-chunks.ts.`,
        );
      return rootChunks;
    }),
  );
  for (const { imports } of loaded)
    for (const chunk of chunks) if (imports.includes(chunk.fileName)) loaded.add(chunk);
  return new Set([...loaded].flatMap(({ moduleIds }) => moduleIds));
}
