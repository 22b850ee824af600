import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { createProgram } from '@groundwork/cli';
import { createConfigSchema } from '@groundwork/config';
import { CLI_REGISTRY } from '@groundwork/registry';
import { BIN, CliHarness, WORKSPACE } from '@groundwork/testing';
import { parse } from 'yaml';

const pages = ['README.md', ...readdirSync(path.join(WORKSPACE, 'docs')).map((page) => `docs/${page}`)];
const blocks = pages
  .filter((page) => page.endsWith('.md'))
  .flatMap((page) =>
    [...readFileSync(path.join(WORKSPACE, page), 'utf8').matchAll(/^```(.*)\n([^]*?)^```/gm)].map(
      ([, language, text]) => ({ page, language, text }),
    ),
  );
const written = (...languages) => blocks.filter(({ language }) => languages.includes(language));

const commands = written('sh', 'console').flatMap(({ page, text }) =>
  [...text.replaceAll('\\\n', ' ').matchAll(/^(?:\$ )?(?:\w+=\S+ )*(groundwork .*?)(?: [&|>].*)?$/gm)].map(
    ([, line]) => [page, line],
  ),
);

it.each(commands)('%s gives a command that exists: %s', async (_page, line) => {
  const [, ...words] = line
    .replace(/ +# .*/, '')
    .match(/"[^"]*"|'[^']*'|\S+/g)
    .map((word) => word.replace(/^["']|["']$/g, ''));
  const accepted = new Error('It was about to run.');
  const program = createProgram(CLI_REGISTRY).hook('preAction', () => Promise.reject(accepted));
  await expect(program.parseAsync(words, { from: 'user' })).rejects.toBe(accepted);
});

const ConfigFile = createConfigSchema({ services: await CLI_REGISTRY.loadManifests() });
const settings = written('yaml').filter(({ text }) => Object.keys(parse(text))[0] in ConfigFile.shape);

it.each(settings)('$page gives settings that are valid', ({ text }) => {
  expect(ConfigFile.safeParse(parse(text)).error).toBeUndefined();
});

it.each(written('console').filter(({ text }) => text.includes('examples/')))(
  '$page shows real output',
  ({ text }) => {
    expect.hasAssertions();
    for (const [, line, shown] of text.matchAll(/^\$ (.*)\n((?:[^$].*\n|\n)*)/gm)) {
      const script = `groundwork() { '${process.execPath}' '${BIN}' "$@"; }; ${line}`;
      const printed = execFileSync('sh', ['-c', script], {
        cwd: WORKSPACE,
        env: new CliHarness().env,
        encoding: 'utf8',
      });
      expect(printed.trim()).toBe(shown.trim());
    }
  },
);
