import { chooseLibrary } from './choose-library';
import { getPackageUrl, parseDependency } from './dependency';

const listing = [
  ['Express Session', '/expressjs/session', 'High'],
  ['Express', '/someone/express', 'Low'],
  ['Express.js', '/expressjs/express', 'High', 'v5.1.0, 4_21_2'],
  ['Core', '/home-assistant/core', 'High'],
  ['NestJS', '/nestjs/docs.nestjs.com', 'High'],
  ['Gin', '/gin-gonic/gin', 'High'],
]
  .map(
    ([title, id, reputation, versions = '']) =>
      `- Title: ${title}\n- Context7-compatible library ID: ${id}\n- Source Reputation: ${reputation}\n- Versions: ${versions}`,
  )
  .join('\n----------\n');

it.each([
  ['express', '/expressjs/express'],
  ['express@^4.18.0', '/expressjs/express/4_21_2'],
  ['express@3', '/expressjs/express'],
  ['@nestjs/core', '/nestjs/docs.nestjs.com'],
  ['go:github.com/gin-gonic/gin v1.10.0', '/gin-gonic/gin'],
  ['@acme/core', undefined],
  ['expresso', undefined],
])('for %s chooses %s', (input, id) =>
  expect(chooseLibrary(listing, parseDependency(input, 'npm'))).toBe(id),
);

it.each([
  ['pypi:uvicorn[standard]>=0.30', 'https://pypi.org/project/uvicorn/'],
  ['maven:org.slf4j:slf4j-api:2.0.9', 'https://central.sonatype.com/artifact/org.slf4j/slf4j-api'],
  ['@scope/a@1', 'https://www.npmjs.com/package/@scope/a'],
])('links %s to its page', (input, page) => expect(getPackageUrl(parseDependency(input, 'npm'))).toBe(page));

it.each(['../billing', 'billing@workspace:*', 'https://me:pw@example.test/a.git', 'a@file:../a'])(
  'does not parse %s as a published package',
  (input) => expect(parseDependency(input, 'npm')).toBeUndefined(),
);
