import { getUpstreamPolicy } from '@groundwork/config';
import { evaluateToolPolicy } from './policy';

it.each([
  [{ readOnlyHint: true }, {}, 'exposed'],
  [{ readOnlyHint: false }, {}, 'not read-only'],
  [undefined, {}, 'not read-only'],
  [{ readOnly: true, destructiveHint: false }, {}, 'not read-only'],
  [undefined, { trustUnannotated: true }, 'exposed'],
  [{ readOnlyHint: false }, { trustUnannotated: true }, 'not read-only'],
  [{ destructiveHint: true }, { trustUnannotated: true }, 'not read-only'],
  [undefined, { allow: ['create_*'] }, 'exposed'],
  [undefined, { allow: ['create', 'create.secret', '*_', 'create_secret*t'] }, 'not read-only'],
  [{ readOnlyHint: true }, { allow: ['*'], deny: ['*_SECRET*'] }, 'denied'],
  [{ readOnlyHint: true }, { disabledTools: ['create_secret'] }, 'turned off'],
  [{ readOnlyHint: true }, { enabledTools: ['other'] }, 'turned off'],
])('a tool annotated %j under %j is %s', (annotations, rules, verdict) => {
  expect(
    evaluateToolPolicy({ name: 'create_secret', annotations }, rules, {
      ...getUpstreamPolicy({}, 's'),
      ...rules,
    }),
  ).toBe(verdict);
});
