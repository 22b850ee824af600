import * as z from 'zod';
import { toCommandSuggestion } from './command-syntax';

const tools = [
  { name: 'list_projects', command: 'project list' },
  { name: 'create_project', command: 'project create <name>' },
  { name: 'get_process', command: 'process get <name>' },
  { name: 'run_poc', command: 'project run <name>' },
];
const tool = { input: z.object({ adrDirectory: z.string() }) };

it.each([
  [
    'list_projects gives the names, and create_project starts one.',
    '"groundwork project list" gives the names, and "groundwork project create" starts one.',
  ],
  ['Name the directory with adrDirectory.', 'Name the directory with --adr-directory.'],
])('rewrites the tool and argument names in %j', (suggestion, expected) => {
  expect(toCommandSuggestion(suggestion, tools, tool)).toBe(expected);
});

it.each([
  'Set research.adrDirectory, or limits.querySeconds.',
  `Run: groundwork call 'get_process', or allow "run_poc".`,
  'Correct src/run_poc and run_poc.py, or use other_tool.',
])('does not change %j', (suggestion) => {
  expect(toCommandSuggestion(suggestion, tools, tool)).toBe(suggestion);
});
