import { createTempDirectory } from '@groundwork/testing';
import * as fc from 'fast-check';
import { openHandbook } from './fixtures/open-handbook';

async function createSearch(files) {
  const handbook = await openHandbook(createTempDirectory(files), { env: { PROCESS_DIR: '.' } });
  return (query, limit) => handbook.search({ query, limit });
}

const getNames = ({ results }) => results.map(({ name }) => name);
const createFiles = (count, text) =>
  Object.fromEntries(Array.from({ length: count }, (_, n) => [`${n}.md`, text]));

describe('in a small handbook', () => {
  const files = {
    'ship.md':
      '---\ntitle: Shipping\ndescription: >-\n  Getting code\n  out\ntags: [canary]\n---\nOur deployment.',
    'japan.md': '# 日本\n\n本番リリース手順書を読む',
    'languages.md': '# Languages\n\nIntro.\n\n- We **like** [C++](https://example.test/isocpp).',
    'incident.md': '# Incidents\n\nA SEV-1 is "bad".\n\nWrite `a AND (b)`.',
    'decoy.md': '# Decoy\n\nA ploy in C, sev 2, and 1 more.',
  };
  let search;
  beforeAll(async () => (search = await createSearch(files)));

  it.each([
    ['リリース手順', 'japan', 3, '本番リリース手順書を読む'],
    ['ploym', 'ship', 8, 'Our deployment.'],
    ['C++', 'languages', 5, 'We like C++.'],
    ['SEV-1', 'incident', 3, 'A SEV-1 is "bad". Write a AND (b).'],
    ['"', 'incident', 3, 'A SEV-1 is "bad". Write a AND (b).'],
    ['a AND (', 'incident', 5, 'Write a AND (b).'],
    ['isocpp', 'languages', 5, '- We **like** [C++](https://example.test/isocpp).'],
    ['code out', 'ship', 1, 'Getting code out'],
    ['canary', 'ship', 1, 'Getting code out'],
    ['deployments zzzqqq', 'ship', 8, 'Our deployment.'],
  ])('finds %s first, with its line', async (query, name, line, snippet) => {
    expect((await search(query)).results[0]).toMatchObject({ name, line, snippet });
  });

  it.each(['title', 'tags:', 'descript'])('does not match the front matter key in %s', async (query) => {
    expect(await search(query)).toMatchObject({
      results: [],
      message: expect.stringContaining('No procedure'),
    });
  });

  it('finds any substring of any line', async () => {
    const lines = Object.entries(files).map(([file, text]) => [file.slice(0, -3), text.split('\n').at(-1)]);
    await fc.assert(
      fc.property(fc.constantFrom(...lines), fc.nat(30), fc.nat(20), async ([name, line], start, length) => {
        const piece = line.slice(start, start + length).trim();
        fc.pre(piece !== '');
        expect(getNames(await search(piece.toUpperCase()))).toContain(name);
      }),
      { seed: 1 },
    );
  });
});

it('ranks a title that contains the query above any mention', async () => {
  const search = await createSearch({
    ...createFiles(60, '## Deploy\ndeploy deploy deploy'),
    'z.md': '# Redeploying',
  });
  const { results } = await search('deploy');
  expect([results.length, results[0].name]).toEqual([50, 'z']);
  expect(results[0].score).toBeGreaterThan(results[1].score);
  expect((await search('deploy', 3)).results).toEqual(results.slice(0, 3));
});

describe('with words that the page does not use', () => {
  const files = {
    'days-off.md': 'Book your holiday early.',
    'sabbatical.md': 'A sabbatical is no vacation.',
    'theft.md': 'Report a stolen bicycle.',
    'lockers.md': 'We prioritise the colour of lockers.',
    'rooms.md': 'Each location has a room. Get the key.',
    'snacks.md': 'Fruit is free, and so are nuts, tea and biscuits.',
  };
  let search;
  beforeAll(async () => (search = await createSearch(files)));

  it.each([
    ['a synonym, after the word itself', 'vacation', ['sabbatical', 'days-off']],
    ['an irregular form', 'steal', ['theft']],
    ['another spelling', 'prioritized', ['lockers']],
    ['another spelling', 'colors', ['lockers']],
    ['the topic before a word that only frames the question', 'where do I get fruit', ['snacks', 'rooms']],
  ])('finds %s', async (_case, query, names) => expect(getNames(await search(query))).toEqual(names));

  it('does not treat a common word as a typo', async () => {
    const search = await createSearch({ 'a.md': 'Each location has a room.' });
    expect(getNames(await search('vacation'))).toEqual([]);
  });

  it('counts a word once, however many of its synonyms a page has', async () => {
    const search = await createSearch({
      'a.md': 'computer machine device hardware',
      'b.md': 'laptop one two three',
    });
    expect(getNames(await search('my laptop'))).toEqual(['b', 'a']);
  });
});

it('returns the same results for a misspelt query as for the correct one', async () => {
  const search = await createSearch({
    'a.md': `# Becoming an incident commander\n${'Text. '.repeat(100)} @incident_commander`,
    'b.md': '# Commander of an incident\nThe commander leads the incident.',
  });
  const correct = await search('incident commander');
  expect(getNames(correct)).toEqual(['a', 'b']);
  expect((await search('Incident comander')).results).toEqual(correct.results);
});

it('does not correct a query that a document contains exactly', async () => {
  const search = await createSearch({
    'a.md': '# Commander',
    'b.md': 'See [this](https://example.test/comander).',
  });
  expect(getNames(await search('comander'))).toEqual(['b', 'a']);
});

it('splits a file name into words when it is used as the title', async () => {
  const search = await createSearch({
    'how_we_do_call_etiquette.md': 'Mute.',
    'b.md': '# Etiquette of a call\nCall etiquette matters.',
  });
  expect(getNames(await search('call etiquette'))).toEqual(['how_we_do_call_etiquette', 'b']);
});

it('returns a document that contains the exact query, however many others share its words', async () => {
  const search = await createSearch({
    ...createFiles(60, '# Green or blue'),
    'z.md': `${'Text. '.repeat(500)}blue green`,
  });
  expect(getNames(await search('blue green'))).toContain('z');
});

it('quotes the match from deep in a long document and a long line', async () => {
  const filler = 'Nothing to see. ';
  const text = `${`${filler}\n`.repeat(5000)}${filler.repeat(5000)}Rotate the keys. ${filler.repeat(5000)}`;
  const search = await createSearch({ 'a.md': text });
  for (const query of ['rotate the keys', 'key rotation']) {
    const [{ snippet, line }] = (await search(query)).results;
    expect([line, snippet]).toEqual([5001, expect.stringMatching(/^….{1,70}Rotate the keys.{1,150}…$/)]);
  }
});

it('omits the weak matches of a question, unless a limit is given', async () => {
  const search = await createSearch({
    ...createFiles(60, 'Be on time.'),
    'z.md': '# Time off\nRequest it early.',
  });
  const [defaultResponse, all] = [
    await search('how do I request time off'),
    await search('how do I request time off', 50),
  ];
  expect(defaultResponse).toEqual({
    results: all.results.slice(0, 10),
    message: expect.stringContaining('left out'),
  });
  expect([all.results.length, all.message]).toEqual([50, undefined]);
  expect((await search('timing')).results).toHaveLength(50);
});

it.each([
  ['maternity leave', ['maternity']],
  ['real-time leave', undefined],
  ['bereave', undefined],
  ['leaving', undefined],
])('reports the words of "%s" that no document contains', async (query, words) => {
  const search = await createSearch({ 'a.md': 'Bereavement leave is real, and takes time.' });
  const { results, unmatchedWords, message } = await search(query);
  expect([results.length, unmatchedWords]).toEqual([1, words]);
  expect(message).toEqual(words && expect.stringContaining('No procedure has "maternity"'));
});
