import { highlightMatches } from './highlight';

it('highlights words that share a stem with the query, except stop words', () => {
  expect(
    highlightMatches(
      'We Deployed the café, then deployAll.',
      'how do we deploy a cafe?',
      (word) => `<${word}>`,
    ),
  ).toBe('We <Deployed> the <café>, then <deployAll>.');
});
