import { DecisionGraph } from './decision-graph';
import { buildDecisionList } from './decision-list';
import { readRecord } from './decision-record';

const createGraph = (files) =>
  new DecisionGraph(Object.entries(files).map(([file, text]) => readRecord(file, text)));
const createRecord = (status, body = '') => `# Title\n\n## Status\n\n${status}\n\n## Decision\n\n${body}\n`;
const [OLD, NEW] = ['adr/0001-old.md', 'adr/0002-new.md'];
const listPair = (old, next) => buildDecisionList(createGraph({ [OLD]: old, [NEW]: next }), {}).decisions;

describe('edges', () => {
  it.each([
    [createRecord('Superseded by [2. New](0002-new.md)'), createRecord('Accepted')],
    [createRecord('⌛ Superseded [0002](./0002-new.md#context)'), createRecord('Accepted')],
    [createRecord('Superseded by 2'), createRecord('Accepted')],
    [createRecord('Superseded by [the new one][n]', '[n]: 0002-new.md'), createRecord('Accepted')],
    [
      createRecord('Superseded by [it](https://example.com/blob/main/adr/0002-new.md)'),
      createRecord('Accepted'),
    ],
    ['---\nstatus: superseded by ADR-0002\n---\n# Old', createRecord('Accepted')],
    [createRecord('Accepted'), createRecord('Accepted\n\nSupercedes [1. Old](0001-old.md)')],
    [createRecord('Accepted'), createRecord('Accepted', '## Links\n\n- Supersedes [0001-old](0001-old.md)')],
    [createRecord('Accepted'), createRecord('Accepted', 'This decision **replaces** ADR 1.')],
    [createRecord('Accepted'), createRecord('Accepted', '## Supersedes\n\n- [Old](0001-old.md)')],
    [createRecord('Accepted'), '---\nstatus: accepted\nsupersedes: [1]\n---\n# New'],
  ])('finds that one supersedes another in %j and %j', (old, next) => {
    expect(listPair(old, next)).toMatchObject([
      { status: 'superseded', supersededBy: [NEW] },
      { status: 'accepted', supersedes: [OLD] },
    ]);
  });

  it.each([
    ['an amendment', createRecord('Accepted\n\nAmends [1. Old](0001-old.md)'), 'amends'],
    ['a part', createRecord('Accepted', 'This ADR in part supersedes ADR-1.'), 'amends'],
    ['a proposal', createRecord('Proposed\n\nSupersedes ADR-1'), 'supersedes'],
    ['a rejected proposal', createRecord('Rejected\n\nSupersedes ADR-1'), 'supersedes'],
    ['talk of something else', createRecord('Accepted', 'The cache replaces the table of ADR-1.'), 'links'],
  ])('keeps a record accepted after %s', (_what, next, edge) => {
    expect(listPair(createRecord('Accepted'), next)).toMatchObject([
      { status: 'accepted' },
      { [edge]: [OLD] },
    ]);
  });

  it('resolves a record number within the same directory', () => {
    const graph = createGraph({
      'a/adr/0001-x.md': createRecord('Accepted'),
      'b/adr/0001-y.md': createRecord('Accepted'),
      'b/adr/0002-z.md': createRecord('Accepted. Supersedes ADR-1'),
    });
    expect(graph.records.map((decision) => graph.getStatus(decision))).toEqual([
      'accepted',
      'superseded',
      'accepted',
    ]);
  });

  it.each([
    ['a chain to its end', 'Accepted', ['adr/0003-c.md']],
    ['a circle to nothing', 'Superseded by ADR-1', []],
  ])('follows %s', (_what, last, expected) => {
    const graph = createGraph({
      [OLD]: createRecord('Superseded by ADR-2'),
      [NEW]: createRecord('Superseded by ADR-3'),
      'adr/0003-c.md': createRecord(last),
    });
    expect(graph.getReplacements(graph.records[0]).map(({ path }) => path)).toEqual(expected);
  });
});

describe('the list', () => {
  const graph = createGraph({
    [OLD]: createRecord('Superseded by ADR-2', 'Applies to `src/pay/card.ts`.'),
    [NEW]: createRecord('Accepted'),
    'adr/0003-folder.md': createRecord('Accepted', 'All of `src/pay/`.'),
    'adr/0004-glob.md': createRecord('Proposed', 'Each `src/**/*.sql`.'),
    'web/docs/adr/0001-web.md': createRecord('Accepted'),
  });
  const listPaths = (request) => buildDecisionList(graph, request).decisions.map(({ path }) => path);

  it.each([
    [{ file: './src/pay/card.ts' }, [NEW, 'adr/0003-folder.md', OLD]],
    [{ file: 'src/pay/card.ts', status: 'Accepted' }, [NEW, 'adr/0003-folder.md']],
    [{ file: 'src/a/b/up.sql' }, ['adr/0004-glob.md']],
    [{ file: 'web/src/app.tsx' }, ['web/docs/adr/0001-web.md']],
    [{ file: 'src/payroll/run.ts' }, []],
    [{ status: 'superseded' }, [OLD]],
  ])('filters by %j', (request, expected) => {
    expect(listPaths(request)).toEqual(expected);
  });

  it('lists the existing statuses when no record has the requested one', () => {
    expect(buildDecisionList(graph, { status: 'acepted' }).message).toContain(
      'accepted, proposed, superseded',
    );
  });

  it('is returned in pages that contain each record once', () => {
    const long = createGraph(
      Object.fromEntries(Array.from({ length: 150 }, (_, n) => [`adr/${n}-x.md`, createRecord('Accepted')])),
    );
    const first = buildDecisionList(long, {});
    const second = buildDecisionList(long, { cursor: first.nextCursor });
    expect(new Set([...first.decisions, ...second.decisions].map(({ path }) => path)).size).toBe(150);
    expect(second.nextCursor).toBeUndefined();
    expect(() => buildDecisionList(long, { cursor: 'gone' })).toThrow(/cursor/);
    const status = second.decisions[0].status;
    expect(() => buildDecisionList(long, { status, cursor: first.nextCursor })).toThrow(/cursor/);
  });

  it('escapes titles in the Mermaid diagram', () => {
    const titled = createGraph({
      [OLD]: '# A "b"] --> c; %%{d}\nStatus: superseded by ADR-2',
      [NEW]: createRecord('Accepted'),
    });
    expect(buildDecisionList(titled, { mermaid: true }).mermaid.split('\n').slice(1, 4)).toEqual([
      '  d1["A #34;b#34;#93; --#62; c#59; #37;#37;#123;d#125;<br/>(superseded)"]:::retired',
      '  d2["Title<br/>(accepted)"]',
      '  d2 == supersedes ==> d1',
    ]);
  });
});
