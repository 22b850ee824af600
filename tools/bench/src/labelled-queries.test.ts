import { computeQuality, getAnswerRank } from './labelled-queries';

it('ranks the first right answer', () => {
  const query = { query: 'q', kind: 'keyword', relevant: ['b.md', 'c.md'] };
  expect(getAnswerRank(query, ['a.md', 'c.md', 'b.md'])).toBe(2);
  expect(getAnswerRank(query, ['a.md'])).toBe(Infinity);
});

it('counts the first five for top-5 and the first ten for MRR', () => {
  expect(computeQuality([1, 5, 10, 11, Infinity])).toEqual({ top5: 0.4, mrr10: expect.closeTo(1.3 / 5) });
});
