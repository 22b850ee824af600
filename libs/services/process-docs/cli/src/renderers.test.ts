import { Terminal } from '@groundwork/commands';
import { searchProcesses } from '@groundwork/process-docs/contract';
import { processDocsRenderers } from './renderers';

const renderer = processDocsRenderers.find(({ tool }) => tool === searchProcesses);

it.each([
  ['a terminal', 80, undefined, 5],
  ['a terminal, with a limit', 80, 50, 20],
  ['a pipe', undefined, undefined, 20],
])('limits the number of search results for %s', (_destination, columns, limit, count) => {
  let text = '';
  const stream = { isTTY: columns !== undefined, columns, write: (chunk) => (text += chunk) };
  const result = { name: 'a', title: 'A', description: '', path: 'a.md', score: 1, snippet: 'b', line: 1 };
  renderer.render({ results: Array(20).fill(result) }, new Terminal(stream, stream), { query: 'b', limit });
  expect(text.match(/a\.md:1/g)).toHaveLength(count);
  expect(text.includes('--limit 50')).toBe(count < 20);
});
