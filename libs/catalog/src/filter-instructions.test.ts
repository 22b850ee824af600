import { filterInstructions } from './filter-instructions';

it.each([
  ['Call get_a. Then call get_b, e.g. for v1.2. Be brief.', 'get_b', 'Call get_a. Be brief.'],
  ['# Tools\n- `drop`: deletes\n- `list`: lists', 'drop', '# Tools\n- `list`: lists'],
  ['1. Use search first. Cite it.', 'search', '1. Cite it.'],
  ['Never write a secret into a query.', 'write', 'Never write a secret into a query.'],
  ['get_issues lists them.', 'get_issue', 'get_issues lists them.'],
  ['Read a://b/<name>. Be brief.', 'a://b/', 'Be brief.'],
])('filters %j without %s', (instructions, name, expected) => {
  expect(filterInstructions(instructions, [name])).toBe(expected);
});
