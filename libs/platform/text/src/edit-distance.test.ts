import { getEditDistance } from './edit-distance';

it.each([
  ['review', 'review', 0],
  ['reveiw', 'review', 1],
  ['revew', 'review', 1],
  ['kitten', 'sitting', 3],
  ['', 'abc', 3],
])('from %j to %j is %i', (from, to, distance) => {
  expect([getEditDistance(from, to), getEditDistance(to, from, distance)]).toEqual([distance, distance]);
  expect(getEditDistance(from, to, distance - 1)).toBe(Infinity);
});
