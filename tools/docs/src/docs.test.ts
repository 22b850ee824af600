import { existsSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { WORKSPACE } from '@groundwork/testing';
import { renderReferences } from './references';

const read = (file) => readFileSync(path.join(WORKSPACE, file), 'utf8');
const listFiles = (directory, pattern) =>
  readdirSync(path.join(WORKSPACE, directory), { recursive: directory !== '.' })
    .filter((file) => pattern.test(file))
    .map((file) => path.join(directory, file));
const pages = [...listFiles('.', /\.md$/), ...listFiles('docs', /\.md$/)];
const sources = listFiles('libs', /(?<!\.test)\.ts$/);

it('has references that match the schemas ("npm run docs" writes them)', async () => {
  for (const { actual, expected } of await renderReferences()) expect(actual).toBe(expected);
});

it('describes every variable that the settings read', () => {
  const uses = sources
    .filter((file) => file.includes('platform/config'))
    .flatMap((file) => [...read(file).matchAll(/(?:env\.|fromVariable\(')([A-Z][A-Z\d_]+)/g)]);
  expect(uses.length).toBeGreaterThan(5);
  expect(
    uses.map(([, name]) => name).filter((name) => !read('docs/settings.md').includes(`\`${name}\``)),
  ).toEqual([]);
});

it('links only to what exists, from pages and from code', () => {
  const linked = pages.flatMap((page) =>
    [
      ...read(page)
        .replace(/```[^]*?```/g, '')
        .matchAll(/\]\((?!\w+:|#)([^)#]+)/g),
    ].map(([, link]) => path.join(path.dirname(page), link)),
  );
  const cited = sources.flatMap(
    (file) => read(file).match(/(?<=(?:see|See|as|follows|of|in|\/\/) )docs\/[\w-]+\.md/g) ?? [],
  );
  expect(Math.min(linked.length, cited.length)).toBeGreaterThan(0);
  expect([...linked, ...cited].filter((file) => !existsSync(path.join(WORKSPACE, file)))).toEqual([]);
});

it('lists every page in the README', () => {
  expect(
    listFiles('docs', /^[\w-]+\.md$/).filter((page) => !read('README.md').includes(`(${page})`)),
  ).toEqual([]);
});
