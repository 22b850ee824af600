import { createErrorQuery } from './error-query';

it.each([
  [
    '/home/ana/shop/a.js:3\n  price.total()\n  ^\n\n\x1b[31mTypeError: x is not a function\x1b[0m\n    at pay (/home/ana/shop/a.js:3:9)',
    'TypeError: x is not a function',
  ],
  [
    'Traceback (most recent call last):\n  File "/srv/a.py", line 1\n    raise_error(plan)\nKeyError: \'id\'',
    "KeyError: 'id'",
  ],
  ["Error: ENOENT: no such file, open 'C:\\Users\\Ana Lima\\plans.txt'", 'Error: ENOENT: no such file, open'],
  ['Error: cannot read /Users/Ana Lima/Secret Plans/a.txt today', 'Error: cannot read today'],
  [
    "src/billing/pay.ts(3,9): error TS2307: Cannot find module '@nestjs/core'.",
    "error TS2307: Cannot find module '@nestjs/core'.",
  ],
  ['./cmd/main.go:4:2: undefined: Foo', 'undefined: Foo'],
  [
    'Error: connect ECONNREFUSED 10.1.2.3:5432 postgres://ana:hunter2@db.corp/shop',
    'Error: connect ECONNREFUSED',
  ],
  [`Error: bad token ghp_${'a1B2'.repeat(9)} for ana@example.test`, 'Error: bad token for'],
  ['Error: unsupported type application/json', 'Error: unsupported type application/json'],
  ['/home/ana/a.js:1', ''],
])('creates a query from %j', (output, query) => expect(createErrorQuery(output)).toBe(query));
