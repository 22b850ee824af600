import { rmSync } from 'node:fs';
import path from 'node:path';
import { createTempDirectory } from '@groundwork/testing';
import { Argument, program } from 'commander';
import { benchBus } from './bus-cost';
import { benchEnvironment } from './environment-overhead';
import { benchEveryTool, INTERFACES } from './every-tool/every-tool';
import { BUILD_MEASURES, compareBuilds } from './gateway/compare-builds';
import { benchGateway, GATEWAY_MEASURES } from './gateway/gateway-cost';
import { benchHandbookSpeed } from './handbook-speed';
import { benchIteration } from './iteration-overhead';
import { benchResearchQuality } from './research-quality';
import { benchResearchSpeed } from './research-speed';
import { benchSearchQuality } from './search-quality';
import { benchSecretMasking } from './secret-masking';
import { benchStartUp } from './start-up';

/** npm moves to the package's directory to run a script, and says where it came from. */
const typedPath = (typed: string): string => path.resolve(process.env.INIT_CWD ?? '', typed);
const CORPUS = new Argument('<corpus>', 'A directory of markdown').argParser(typedPath);
const QUERIES = new Argument('<queries>', 'A file of lines {"query", "relevant": [paths], "kind"}').argParser(
  typedPath,
);

program.name('npm run bench --').showHelpAfterError();
program
  .command('search', { isDefault: true })
  .description('Search quality, beside tuned MiniSearch (the default)')
  .addArgument(CORPUS)
  .addArgument(QUERIES)
  .action((corpus: string, queries: string) => benchSearchQuality({ corpus, queries }));
program
  .command('handbook')
  .description('The time of a get and a search through MCP')
  .addArgument(CORPUS)
  .addArgument(QUERIES)
  .argument('[sizes...]', 'How many documents', ['1000', '10000'])
  .action((corpus: string, queries: string, sizes: string[]) =>
    benchHandbookSpeed(corpus, queries, sizes.map(Number)),
  );
program
  .command('research')
  .description('How often research cites a right file, and how honest its confidence is')
  .argument('<pairs...>', 'A source tree and its file of queries, then any more such pairs')
  .action((typed: string[]) => {
    if (typed.length % 2 === 1) program.error('Give a file of queries after each tree.');
    const paths = typed.map(typedPath);
    return benchResearchQuality(
      paths.flatMap((tree, at) => (at % 2 === 0 ? { tree, queries: paths[at + 1] ?? '' } : [])),
    );
  });
program
  .command('research-speed')
  .description('The time and memory of research, beside ripgrep and MiniSearch')
  .argument('<tree>', 'A source tree', typedPath)
  .addArgument(QUERIES)
  .option('--no-minisearch', 'Leave out MiniSearch, which a very large tree exhausts')
  .action((tree: string, queries: string, { minisearch }: { minisearch: boolean }) =>
    benchResearchSpeed({ tree, queries }, minisearch),
  );
program
  .command('secrets')
  .description('The recall of secret masking, the share of ordinary lines that it masks, and its speed')
  .argument('<forms>', 'A file of lines {"form", "path", "text", "secret": [pieces]}', typedPath)
  .argument('[repositories...]', 'Source trees')
  .option('--lines', 'List the masked lines of the repositories, unmasked')
  .action((forms: string, repositories: string[], { lines = false }: { lines?: boolean }) =>
    benchSecretMasking(forms, repositories.map(typedPath), lines),
  );
program
  .command('environment')
  .description('What an environment query adds to its program')
  .action(benchEnvironment);
program
  .command('iteration')
  .description('What an iteration of a PoC adds to its tests')
  .action(benchIteration);
program
  .command('bus')
  .description('What NATS adds to a call, with one replica and with two')
  .action(benchBus);
program.command('start-up').description('The time to --help and to tools/list').action(benchStartUp);
program
  .command('gateway')
  .description('The cost of a call, beside mcp-proxy and supergateway')
  .addArgument(new Argument('[measures...]').choices(GATEWAY_MEASURES).default(GATEWAY_MEASURES))
  .action(benchGateway);
program
  .command('gateway-change')
  .description('The CPU time of a call, beside that of another build')
  .argument('<checkout>', 'A built checkout of another commit', typedPath)
  .addArgument(new Argument('[measures...]').choices(BUILD_MEASURES).default(BUILD_MEASURES))
  .action(compareBuilds);
program
  .command('tools')
  .description('The time of every tool through every way in, and the peak memory')
  .addArgument(CORPUS)
  .addArgument(new Argument('[ways...]').choices(INTERFACES).default(INTERFACES))
  .action(benchEveryTool);

const tempDirectory = (process.env.GROUNDWORK_SCRATCH = createTempDirectory());
try {
  await program.parseAsync();
} finally {
  rmSync(tempDirectory, { recursive: true, force: true });
}
