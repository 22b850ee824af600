import { chooseTemplate } from './choose-template';

it.each([
  ['a Python FastAPI service for documents', 'python'],
  ['Score leads with pandas, and show them on a JavaScript page', 'python'],
  ['A queue of background workers for charts and reports', 'node'],
  ['A TypeScript API on Node.js', 'node-ts'],
  ['A Node.js API, written with TypeScript', 'node-ts'],
  ['Port our Python script to TypeScript', 'node-ts'],
  ['Replace the Django admin with a small tool', 'node'],
  ['A URL shortener. Do not use Python.', 'node'],
  ['A Cloudflare Worker in TypeScript', 'cloudflare-worker'],
  ["List the zones of Cloudflare's API", 'node'],
])('%s: %s', (text, template) => {
  expect(chooseTemplate(text)).toBe(template);
});
