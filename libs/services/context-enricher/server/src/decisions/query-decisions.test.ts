import { DecisionGraph } from './decision-graph';
import { readRecord } from './decision-record';
import { DecisionSearch } from './decision-search';
import { queryDecisions } from './query-decisions';

const createRecord = (title, status, decision) =>
  `# ${title}\n\n- Status: ${status}\n\n## Decision\n\n${decision}\n`;
const FILES = {
  'adr/0001-rabbit.md': createRecord(
    'Use RabbitMQ',
    'superseded by ADR-2',
    'RabbitMQ carries the orders in `src/bus/`.',
  ),
  'adr/0002-kafka.md': createRecord('Move to Kafka', 'superseded by ADR-3', 'We replay events.'),
  'adr/0003-nats.md': createRecord('Move to NATS', 'accepted', 'It is one small program.'),
  'adr/0004-style.md': createRecord('Code style', 'accepted', 'We lint and format with Biome.'),
  'adr/0005-width.md': createRecord('Wider lines', 'accepted, amends ADR-4', 'They take 110 columns.'),
};
const graph = new DecisionGraph(Object.entries(FILES).map(([file, text]) => readRecord(file, text)));
const search = new DecisionSearch();
const runQuery = (question) => queryDecisions(graph, search, { question, limit: 6 });
afterAll(() => search.close());

it.each([
  ['Why did we choose RabbitMQ?', [3, 1]],
  ['Which linter did we pick?', [4, 5]],
  ['What governs src/bus/publish.ts?', [3, 1]],
  ['What does ADR 5 say?', [5]],
])('answers "%s" with the current decision first', async (question, numbers) => {
  const { evidence, confidence } = await runQuery(question);
  expect(evidence.map(({ path }) => Number(/\d+/.exec(path)))).toEqual(numbers);
  expect(confidence).toBeGreaterThanOrEqual(0.6);
  for (const { path, startLine, endLine, excerpt } of evidence)
    expect(excerpt).toBe(
      FILES[path]
        .split('\n')
        .slice(startLine - 1, endLine)
        .join('\n'),
    );
});

it('notes the record that supersedes or amends a record', async () => {
  expect((await runQuery('Why RabbitMQ?')).evidence[1].note).toBe('superseded by adr/0003-nats.md');
  expect((await runQuery('Why Biome?')).evidence[0].note).toBe('accepted, amended by adr/0005-width.md');
});

it.each([
  'Why did we choose PostgreSQL over MySQL?',
  'Why do we sign invoices for orders with a smart card?',
  'What governs style/code.css?',
  'Where is Kafka?',
  'Why did we move to one small NATS program on Fargate?',
])('is not confident about "%s"', async (question) => {
  expect((await runQuery(question)).confidence).toBeLessThan(0.6);
});
