import * as fc from 'fast-check';
import { ScoreAccumulator } from './score-accumulator';
import { SearchIndex } from './search-index';

const word = fc.constantFrom('fig', 'pear', 'plum', 'lime');
const texts = fc.array(fc.array(fc.array(word, { maxLength: 5 }), { maxLength: 6 }), { maxLength: 5 });
const groups = fc.array(fc.uniqueArray(word, { maxLength: 3 }), { maxLength: 3 });

const createCorpus = (documents) => ({
  versions: new Map(documents.map((passages, index) => [String(index), JSON.stringify(passages)])),
  read: (key) => ({
    ...{ title: '', name: '', group: '', summary: '', outline: [] },
    passages: documents[key].map((words, index) => ({
      text: words.join(' '),
      startLine: index + 1,
      endLine: index + 1,
    })),
  }),
});

test('finds the same passages as exhaustive scoring, and no score exceeds its upper bound', async () => {
  const index = new SearchIndex();
  const checkScores = (snapshot, queryGroups) => {
    const terms = queryGroups.map((group) =>
      group.map((term) => ({ term, weight: 1, scores: snapshot.getScores(term) })),
    );
    const createRowScorer = (row) => (group) =>
      Math.max(0, ...group.map(({ scores }) => scores.idf * scores.passages.getScore(row)));
    const accumulator = new ScoreAccumulator(snapshot.contents);
    accumulator.score(terms);
    snapshot.contents.documents.forEach(({ rowCount }, documentIndex) => {
      const rowScores = Array.from({ length: rowCount }, (_, at) =>
        terms
          .map(createRowScorer(snapshot.contents.firstRows[documentIndex] + at))
          .reduce((sum, groupScore) => sum + groupScore, 0),
      );
      const best = rowScores.filter(Boolean).sort((a, b) => b - a);
      expect(accumulator.findBestPassages(documentIndex, 2).map(({ score }) => score)).toEqual(
        best.slice(0, 2).map((score) => expect.closeTo(score, 4)),
      );
      expect(accumulator.passageUpperBounds[documentIndex]).toBeGreaterThan((best[0] ?? 0) - 1e-4);
    });
  };
  await fc.assert(
    fc.property(texts, groups, (documents, queryGroups) =>
      index.withSnapshot(createCorpus(documents), (snapshot) => checkScores(snapshot, queryGroups)),
    ),
    { seed: 1, numRuns: 100 },
  );
  await index.close();
});
