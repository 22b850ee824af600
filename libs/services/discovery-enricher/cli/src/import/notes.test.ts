import * as fc from 'fast-check';
import { readNotes } from './notes';

const parseNotes = (text) => {
  const { description, ...rest } = readNotes(text);
  return { ...rest, description: description.join('\n').trim() };
};

it.each([
  'Company: Contoso\nIndustry: retail\n\nFood is wasted.\n\n## Challenges\n\n- Orders are\n  guessed\n- Client: shares no data\n',
  '---\ncompany: "Contoso"\nindustry: retail\nchallenges:\n  - Orders are guessed\n  - Client: shares no data\n---\n\nFood is wasted.',
  '- **Client:** Contoso\r\n- **Sector**: retail\r\n\r\nPAIN POINTS\r\n•\tOrders are guessed\r\n•\tClient: shares no data\r\n\r\nFood is wasted.',
  '## 1. Company\n\nContoso\n\n| Industry | retail |\n\nProblem\n=======\nFood is wasted.\n\n**Key challenges:**\n1) Orders are guessed\n2) [x] Client: shares no data',
])('parses the same fields from each format (%#)', (text) => {
  expect(parseNotes(text)).toEqual({
    company: ['Contoso'],
    industry: ['retail'],
    description: 'Food is wasted.',
    challenges: ['Orders are guessed', 'Client: shares no data'],
    constraints: [],
    successMeasures: [],
  });
});

it.each([
  'We are Contoso, a retailer.',
  '## Company\nWe are Contoso, a retailer.',
  'Company: We are Contoso, a retailer.',
])('extracts no company name from %j', (text) =>
  expect(parseNotes(text)).toMatchObject({
    company: [],
    description: expect.stringContaining('We are Contoso'),
  }),
);

it('ends a list at the next heading, and keeps that section in the description', () => {
  expect(parseNotes('## Constraints\nNo cloud\nTwo weeks\n## Attendees\n- The buyer')).toMatchObject({
    constraints: ['No cloud', 'Two weeks'],
    description: '## Attendees\n- The buyer',
  });
});

it.each([
  '| Constraint | Detail |\n| --- | :-: |\n| Budget | 50k |\n| Client | shares no data |',
  'Area | Limit\n--- | ---\nBudget | 50k\nClient | shares no data',
  '| # | Area | Limit | Owner |\n|-|-|-|-|\n| 1 | Budget | 50k | |\n| 2 | Client | shares no data | |\n| | | | |',
  '| Budget | 50k |\n| Client | shares no data |',
  '### Money\n\n- Budget: 50k\n\n### Legal\n- Client: shares no data',
  'Technical:\n- Budget: 50k\n\nLegal:\n- Client: shares no data',
])('takes one item from each data row or bullet, and no header (%#)', (body) => {
  expect(parseNotes(`## Constraints\n\n${body}\nAttendees: the buyer`)).toMatchObject({
    company: [],
    constraints: ['Budget: 50k', 'Client: shares no data'],
    description: 'Attendees: the buyer',
  });
});

it.each([
  '| Company | Industry | Challenges |\n|---|---|---|\n| Contoso | retail | Waste |',
  '| Field | Value |\n|---|---|\n| Challenges | Waste |\n| Company | Contoso |\n| Industry | retail |',
  '| Company | Contoso |\n|---|---|\n| Industry | retail |\n\n| Challenge |\n|---|\n| Waste |',
  '- Challenges: Waste\n- Company: Contoso\n- Industry: retail',
])('reads fields from the rows or columns of a table, and from sibling bullets (%#)', (text) => {
  expect(parseNotes(text)).toMatchObject({
    company: ['Contoso'],
    industry: ['retail'],
    challenges: ['Waste'],
    description: '',
  });
});

it.each([
  ['Constraints:\n- No cloud\n', 'Attendees: the buyer'],
  ['Constraints:\n- No cloud\n', '**Follow-up owner:** the buyer'],
  ['Constraints:\n- No cloud\n', 'Parking lot:\n- Pricing'],
  ['Constraints:\n- No cloud\n', '**Open points**\n- Pricing'],
  ['Constraints: No cloud\n', 'Room: 4'],
  ['## Constraints\nNo cloud\n', 'Room: 4'],
  ['- Constraints:\n  - No cloud\n', '- Room: 4'],
  ['---\nconstraints:\n  - No cloud\n---\n', 'Food is wasted.'],
  ['Constraints:\n- No cloud\n', '```\nGoals: none\n```'],
])('ends the list %j at %j', (list, rest) => {
  expect(parseNotes(list + rest)).toMatchObject({ constraints: ['No cloud'], description: rest });
});

it('keeps unbulleted items that all have the form of a label', () => {
  expect(parseNotes('## Constraints\nBudget: 50k\nDeadline: June').constraints).toEqual([
    'Budget: 50k',
    'Deadline: June',
  ]);
});

it('preserves every word that is not a label', async () => {
  const start = fc.constantFrom(
    '',
    '- ',
    '  ',
    '## ',
    '\n',
    'Company: ',
    'Challenges: ',
    '## Goals\n',
    'Industry:\n',
  );
  await fc.assert(
    fc.property(fc.array(start), (starts) => {
      const serialized = JSON.stringify(
        readNotes(starts.map((prefix, index) => `${prefix}word${index}.`).join('\n')),
      );
      for (const index of starts.keys()) expect(serialized).toContain(`word${index}.`);
    }),
    { seed: 1 },
  );
});

it('joins an item that is wrapped over any number of lines', () => {
  const { challenges } = readNotes(`Challenges:\n- Waste\n${'  more\n'.repeat(200_000)}`);
  expect(challenges).toEqual([`Waste${' more'.repeat(200_000)}`]);
});
