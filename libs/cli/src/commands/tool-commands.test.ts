import path from 'node:path';
import { createCliUsage, createRootCommand } from '@groundwork/commands';
import { defineTool } from '@groundwork/contracts';
import { createTempDirectory } from '@groundwork/testing';
import * as z from 'zod';
import { addToolCommand } from './tool-commands';

const tool = defineTool({
  service: 'probe',
  name: 'make_thing',
  command: 'thing make <name> [note]',
  description: 'Make a thing. Use it often.',
  effect: 'write',
  localFiles: 'files',
  input: z.object({
    name: z.string(),
    note: z.string().optional(),
    maxSize: z.number().default(2).describe('How big.'),
    dryRun: z.boolean().optional(),
    tags: z.array(z.string()).optional(),
    kinds: z.array(z.enum(['a', 'b'])).optional(),
    private: z.boolean().optional(),
    parts: z.array(z.object({ path: z.string() })).optional(),
    files: z.array(z.object({ path: z.string(), content: z.string() })).optional(),
  }),
  output: z.object({}),
});

async function parseCommandLine(line) {
  const program = createRootCommand('groundwork', '0.0.0').configureOutput({ writeErr: () => undefined });
  let received;
  addToolCommand(
    program,
    {},
    createCliUsage([tool], {}).tools[0],
    async (_command, input) => void (received = input),
  );
  await program.parseAsync(line.split(' '), { from: 'user' });
  return received;
}

it.each([
  ['thing make a', { name: 'a' }],
  ['thing make 404 no quotes needed', { name: '404', note: 'no quotes needed' }],
  ['thing make a --max-size .5 --no-dry-run', { name: 'a', maxSize: 0.5, dryRun: false }],
  [
    'thing make a --tags x --tags 1 --parts {"path":"p"}',
    { name: 'a', tags: ['x', '1'], parts: [{ path: 'p' }] },
  ],
  ['thing make a --kinds a,b --tags x,y', { name: 'a', kinds: ['a', 'b'], tags: ['x,y'] }],
  [
    `thing make a --parts [{"path":"p"}] --parts @${createTempDirectory({ 'f.json': '\uFEFF[{"path":"q"}]' })}/f.json`,
    { name: 'a', parts: [{ path: 'p' }, { path: 'q' }] },
  ],
  ['thing make a --public', { name: 'a', private: false }],
  ['thing make a --no-private', { name: 'a', private: false }],
  ['thing make a --private false', { name: 'a', private: false }],
  ['thing make --private=FALSE a', { name: 'a', private: false }],
  ['thing make a --public false', { name: 'a', private: true }],
  ['thing make a --dry-run true some words', { name: 'a', note: 'some words', dryRun: true }],
  ['thing make a --dry-run no --private 1', { name: 'a', dryRun: false, private: true }],
  ['thing make a --dry-run on which port', { name: 'a', note: 'on which port', dryRun: true }],
  ['thing make a --dry-run -- false alarm', { name: 'a', note: 'false alarm', dryRun: true }],
  ['thing make a --tags --private false', { name: 'a', note: 'false', tags: ['--private'] }],
])('parses "%s"', async (line, input) => {
  expect(await parseCommandLine(line)).toEqual(input);
});

it('reads --files from paths without changing bytes, and from inline JSON', async () => {
  const directory = path.relative('.', createTempDirectory({ 'a.md': '\uFEFFA\r\n', '[id].js': 'B' }));
  const line = `thing make a --files ./${directory}/a.md ${directory}/[id].js --files {"path":"c","content":"C"}`;
  expect((await parseCommandLine(line)).files).toEqual([
    { path: `${directory}/a.md`, content: '\uFEFFA\r\n' },
    { path: `${directory}/[id].js`, content: 'B' },
    { path: 'c', content: 'C' },
  ]);
});

it.each([
  ['thing make', /missing required argument 'name'/],
  ['thing make a --max-size big', /must be a number/],
  ['thing make a --private=maybe', /takes true or false, not 'maybe'/],
  ['thing make a --dry-run no results found', /"--dry-run no" is ambiguous/],
  ['thing make a --parts {', /must be JSON/],
  ['thing make a --parts @gone.json', /There is no file gone\.json/],
  ['thing make a --files gone.txt', /There is no file gone\.txt/],
  ['thing make a --parts package.json', /must be JSON/],
  ['thing make a --files libs', /libs is a directory/],
  ['thing make a --files {"path":', /must be JSON/],
])('rejects "%s"', async (line, message) => {
  await expect(parseCommandLine(line)).rejects.toThrow(message);
});
