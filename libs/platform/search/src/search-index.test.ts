import { readdirSync, readFileSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { createTempDirectory } from '@groundwork/testing';
import * as fc from 'fast-check';
import { SearchIndex } from './search-index';

/** Each line of a text is a passage, and the key is the document's title. */
function createCorpus(texts, reads = []) {
  return {
    versions: new Map(Object.entries(texts)),
    read(key) {
      reads.push(key);
      const passages = texts[key]
        .split('\n')
        .map((text, lineIndex) => ({ text, startLine: lineIndex + 1, endLine: lineIndex + 1 }));
      return { title: key, name: '', group: '', summary: '', outline: [], passages };
    },
  };
}

const getKeys = ({ hits }) => hits.map(({ key }) => key);

describe('ranking', () => {
  const index = new SearchIndex();
  const corpus = createCorpus({
    Deploying: 'Ship on Tuesdays.\nA rollback takes the previous image.',
    Meetings: 'We talk about deploying, and about lunch.',
    Languages: 'We write C++ and call getUserName from Kubernetes.',
    Dotnet: 'We write C# at the café.',
    Paging: 'The on-call engineer does the code review.',
    'Definition of Done': '',
    Japan: '本番リリース手順書を読む',
  });

  it.each([
    ['a title above a mention', 'deploying', ['Deploying', 'Meetings']],
    ['another form of a word', 'shipped', ['Deploying']],
    ['a question', 'When do we have lunch?', ['Meetings']],
    ['one word of two', 'lunch zzzqqq', ['Meetings']],
    ['swapped letters', 'lucnh', ['Meetings']],
    ['a wrong first letter', 'cubernetes', ['Languages']],
    ['two slips in a long word', 'enginiir', ['Paging']],
    ['the start of a word', 'kube', ['Languages']],
    ['part of an identifier', 'user', ['Languages']],
    ['words that the text joins', 'roll back', ['Deploying']],
    ['words that the text hyphenates', 'oncall', ['Paging']],
    ['words that the query joins', 'codereview', ['Paging']],
    ['the acronym of a title', 'DoD', ['Definition of Done']],
    ['C++ apart from C#', 'C++', ['Languages']],
    ['a word without its accent', 'CAFE', ['Dotnet']],
    ['part of a run of Japanese', '手順', ['Japan']],
    ['nothing for stop words alone', 'the and of', []],
  ])('finds %s', async (_case, query, keys) =>
    expect(getKeys(await index.search(corpus, query))).toEqual(keys),
  );

  it('cites the best passage, and reports the unknown words', async () => {
    expect(await index.search(corpus, 'previous image of zebras')).toMatchObject({
      hits: [{ key: 'Deploying', passage: { startLine: 2, endLine: 2 } }],
      unknownWords: ['zebras'],
    });
  });

  it('corrects a typo that also occurs in a document', async () => {
    const texts = { Right: 'continuous continuous continuous', Wrong: 'continous' };
    expect(getKeys(await new SearchIndex().search(createCorpus(texts), 'continous'))).toEqual([
      'Wrong',
      'Right',
    ]);
  });

  it('accepts any text as a query', async () => {
    const syntax = fc.constantFrom(
      '"',
      "'",
      '(',
      '*',
      ':',
      '^',
      '-',
      ' AND ',
      ' NOT ',
      'NEAR(',
      '\0',
      '\ud800',
    );
    const noise = fc.array(fc.oneof(syntax, fc.string({ unit: 'binary', maxLength: 3 })), { maxLength: 8 });
    await fc.assert(
      fc.property(noise, async (parts) => {
        expect(getKeys(await index.search(corpus, `${parts.join('')} lunch`))).toContain('Meetings');
      }),
      { seed: 1, numRuns: 300 },
    );
  });
});

describe('an index in a file', () => {
  let location;
  beforeEach(() => (location = path.join(createTempDirectory(), 'index')));

  it('reads only the documents that changed since another process wrote it, and scores like a new index', async () => {
    const first = new SearchIndex(location);
    await first.search(createCorpus({ kept: 'apple', edited: 'apple', removed: 'apple' }), 'apple');
    await first.close();

    const [texts, reads] = [{ kept: 'apple', edited: 'pear', added: 'apple pie' }, []];
    const { hits } = await new SearchIndex(location).search(createCorpus(texts, reads), 'apple');
    expect(reads.sort()).toEqual(['added', 'edited']);
    expect(hits).toEqual((await new SearchIndex().search(createCorpus(texts), 'apple')).hits);
    expect(getKeys({ hits })).toEqual(['kept', 'added']);
  });

  it('replaces documents that a process with an outdated corpus wrote', async () => {
    const [current, outdated] = [new SearchIndex(location), new SearchIndex(location)];
    const corpus = createCorpus({ note: 'pear' });
    await current.search(corpus, 'pear');
    await outdated.search(createCorpus({ note: 'apple' }), 'pear');
    expect(getKeys(await current.search(corpus, 'pear'))).toEqual(['note']);
  });

  it('removes sibling indexes that have expired or whose source directory no longer exists', async () => {
    const getSiblingPath = (name) => path.join(path.dirname(location), name);
    const useIndex = async (name, directory) => {
      const index = new SearchIndex(getSiblingPath(name), { sourceDirectory: directory });
      await index.search(createCorpus({ note: 'pear' }), 'pear');
      await index.close();
    };
    const removedDirectory = createTempDirectory();
    for (const name of ['unused', 'reused']) await useIndex(name, createTempDirectory());
    for (const name of ['former.v1.sqlite', 'former.v1.sqlite-wal', 'notes.txt'])
      writeFileSync(getSiblingPath(name), '');
    await useIndex('gone', removedDirectory);
    await useIndex('recent', createTempDirectory());
    for (const name of readdirSync(getSiblingPath('.')).filter(
      (fileName) => !/^(gone|recent)/.test(fileName),
    ))
      utimesSync(getSiblingPath(name), 1, 1);
    rmSync(removedDirectory, { recursive: true });

    await useIndex('reused');
    const remainingNames = new Set(readdirSync(getSiblingPath('.')).map((name) => name.split('.')[0]));
    expect([...remainingNames].sort()).toEqual(['notes', 'recent', 'reused']);
  });

  it('is rebuilt when it is corrupt', async () => {
    const corpus = createCorpus({ note: 'pear' });
    await new SearchIndex(location).search(corpus, 'pear');
    const elsewhere = createTempDirectory();
    const [name] = readdirSync(path.dirname(location)).filter((file) => file.endsWith('.sqlite'));
    writeFileSync(path.join(elsewhere, name), 'damage'.repeat(1000));
    expect(getKeys(await new SearchIndex(path.join(elsewhere, 'index')).search(corpus, 'pear'))).toEqual([
      'note',
    ]);
  });

  it.each([
    ['lacks the end of its last page', (bytes) => bytes.subarray(0, -1500)],
    [
      'holds corrupt JSON',
      (bytes) => bytes.fill(0, bytes.indexOf('[["note"'), bytes.indexOf('[["note"') + 1),
    ],
  ])('is rebuilt when it %s', async (_name, corrupt) => {
    const directory = createTempDirectory();
    const corpus = createCorpus({ note: 'pear' });
    const first = new SearchIndex(path.join(directory, 'index'));
    await first.search(corpus, 'pear');
    await first.close();
    const file = path.join(
      directory,
      readdirSync(directory).find((name) => name.endsWith('.sqlite')),
    );
    writeFileSync(file, corrupt(readFileSync(file)));
    expect(getKeys(await new SearchIndex(path.join(directory, 'index')).search(corpus, 'pear'))).toEqual([
      'note',
    ]);
  });
});
