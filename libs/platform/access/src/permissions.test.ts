import { LOCAL_USER } from '@groundwork/calls';
import { ConfigFile, createConfigSchema } from '@groundwork/config';
import { OneOrMany } from '@groundwork/contracts';
import { getPermissions } from './permissions';

const SERVICES = [
  { tools: [], config: { accessRule: { pocs: OneOrMany.default([]), discoveries: OneOrMany.default([]) } } },
  { tools: ['get_process', 'list_checklists'].map((name) => ({ name, grantedByDefault: true })) },
  { tools: ['research', 'list_decisions', 'delete_project', 'deploy_project'].map((name) => ({ name })) },
];
const createCaller = (claims = {}) => ({
  id: 'someone',
  local: false,
  signedIn: { roles: [], groups: [], scopes: [], groupsLeftOut: false, ...claims },
});
const getPermissionsUnder = (rules: object[], caller = createCaller({ roles: ['dev'] })) =>
  getPermissions(caller, {
    ...createConfigSchema({ services: SERVICES }).parse({ access: { rules } }),
    services: SERVICES,
  });

it('gives a signed-in caller the handbook alone when there is no rule', () => {
  const permissions = getPermissionsUnder([]);
  expect(['get_process', 'list_checklists'].map((tool) => permissions.allows({ tool }))).toEqual([
    true,
    true,
  ]);
  expect(['research', 'get_health', 'github_get'].filter((tool) => permissions.allows({ tool }))).toEqual([]);
  expect(permissions.shares('pocs', 'demo')).toBe(false);
});

it.each([LOCAL_USER, { id: 'token', local: false }, { ...createCaller(), local: true }])(
  'does not bind the operator: %j',
  (caller) => {
    expect(getPermissions(caller, ConfigFile.parse({})).allows({ tool: 'research', project: 'any' })).toBe(
      true,
    );
  },
);

it.each(['roles', 'groups', 'scopes'])('tells %s from the other claims', (kind) => {
  const rules = [{ [kind]: 'dev', tools: 'github_*' }];
  const holders = ['roles', 'groups', 'scopes'].filter((claim) =>
    getPermissionsUnder(rules, createCaller({ [claim]: ['dev'] })).allows({ tool: 'github_get' }),
  );
  expect(holders).toEqual([kind]);
});

it.each([
  [[{ roles: 'dev', tools: 'research' }], ['default']],
  [[{ roles: 'dev', tools: 'research', projects: 'api' }], ['api']],
  [[{ roles: 'dev', tools: '*', projects: '*' }], ['default', 'api', 'pay']],
  [[{ roles: 'dev', projects: 'api' }], []],
  [
    [
      { everyone: true, tools: 'research' },
      { roles: 'dev', projects: 'pay' },
    ],
    ['default', 'pay'],
  ],
  [
    [
      { everyone: true, tools: 'get_health' },
      { everyone: true, tools: 'list_decisions', projects: 'pay' },
      { roles: 'dev', tools: 'research', projects: 'api' },
    ],
    ['api'],
  ],
])('under %j, research reads %j', (rules, readable) => {
  const permissions = getPermissionsUnder(rules);
  const projects = ['default', 'api', 'pay'];
  expect(projects.filter((project) => permissions.allows({ tool: 'research', project }))).toEqual(readable);
});

it('shares only what the rule names', () => {
  const permissions = getPermissionsUnder([{ roles: 'dev', pocs: 'team-*' }]);
  expect([permissions.shares('pocs', 'team-a'), permissions.shares('pocs', 'mine')]).toEqual([true, false]);
  expect(permissions.shares('discoveries', 'team-a')).toBe(false);
});

it('says when a rejection may come from groups that Entra left out', () => {
  const crowded = createCaller({ groupsLeftOut: true });
  const research = (rules: object[]) => () =>
    getPermissionsUnder(rules, crowded).require({ tool: 'research' });
  expect(research([{ groups: 'g', tools: 'research' }])).toThrow(/Entra left your groups out/);
  expect(research([{ roles: 'r', tools: 'research' }])).toThrow(/^No access rule lets you use research\.$/);
});

it('rejects a rule that names nobody', () => {
  expect(() => getPermissionsUnder([{ tools: '*' }])).toThrow(/applies to nobody/);
});

it.each([
  ['*_project', 'delete_project', undefined, true],
  ['*_project', 'tracker_delete_project', 'tracker', false],
  ['*_project', 'tracker_delete_project', undefined, false],
  ['*_project', 'archive_project', '', false],
  ['*tracker*', 'tracker_get', 'tracker', false],
  ['*_resources', 'tracker_resources', 'tracker', false],
  ['*', 'tracker_delete_project', 'tracker', true],
  ['*', 'get_secret', '', true],
  ['tracker_*', 'tracker_delete_project', 'tracker', true],
  ['tracker*', 'tracker_delete_project', 'tracker', true],
  ['tracker_*_project', 'tracker_delete_project', 'tracker', true],
  ['get_*', 'get_health', undefined, true],
  ['get_*', 'get_secret', '', false],
  ['get_*', 'get_secret', 'vault', false],
  ['list*', 'listmonk_send', 'listmonk', false],
  ['get_secret', 'get_secret', '', true],
  ['get_sec*', 'get_secret', '', true],
  ['count_*', 'count_words', 'word-count', true],
  ['deploy_*', 'deploy_status', 'deploy', true],
  ['research', 'research', '', false],
  ['research', 'get_process', '', false],
])('the pattern %s for %s with the prefix %j gives %s', (pattern, tool, prefix, expected) => {
  expect(getPermissionsUnder([{ roles: 'dev', tools: pattern }]).allows({ tool, prefix })).toBe(expected);
});

it.each(['*_web', 'get_*'])(
  "applies the pattern %s to another service's tool in a service's own process",
  (pattern) => {
    const config = ConfigFile.parse({ access: { rules: [{ everyone: true, tools: pattern }] } });
    const permissions = getPermissions(createCaller(), {
      ...config,
      services: SERVICES,
      isServiceProcess: true,
    });
    expect(permissions.allows({ tool: 'get_web' })).toBe(true);
    expect(permissions.allows({ tool: 'get_web', prefix: '' })).toBe(false);
  },
);
