import { homedir } from 'node:os';
import path from 'node:path';
import { LOCAL_USER } from '@groundwork/calls';
import { loadServiceSettings } from '@groundwork/config';
import manifest from '@groundwork/context-enricher/contract';
import { research } from '@groundwork/context-enricher/contract';
import { createTempDirectory } from '@groundwork/testing';
import { checkNamedProjects, resolveProject } from './project';

const REMOTE = { id: 'someone', local: false };
const home = createTempDirectory({
  'config.yaml': JSON.stringify({
    research: { decisions: 'mine', projects: { web: { path: 'web', decisions: 'adr' }, gone: 'gone' } },
  }),
  'web/a': '',
  'main/part/a': '',
});
const loadTestSettings = (cwd) => loadServiceSettings(manifest, {}, { GROUNDWORK_HOME: home }, cwd);
const resolveInHome = (directory) => path.join(home, directory);

it.each([
  [REMOTE, undefined, { root: resolveInHome('main'), adrDirectory: 'mine' }],
  [REMOTE, 'web', { root: resolveInHome('web'), adrDirectory: 'adr' }],
  [LOCAL_USER, resolveInHome('web'), { root: resolveInHome('web'), adrDirectory: 'adr' }],
  [LOCAL_USER, 'part', { root: resolveInHome('main/part') }],
])('resolves for the caller %j the project %s', async (caller, given, project) => {
  expect(resolveProject(await loadTestSettings(resolveInHome('main')), caller, research, given)).toEqual(
    project,
  );
});

it.each([
  [REMOTE, resolveInHome('web')],
  [REMOTE, 'part'],
  [REMOTE, 'constructor'],
  [REMOTE, 'gone'],
  [LOCAL_USER, 'nothing'],
  [LOCAL_USER, '/'],
  [LOCAL_USER, homedir()],
])('rejects for the caller %j the project %s', async (caller, given) => {
  const settings = await loadTestSettings(resolveInHome('main'));
  expect(() => resolveProject(settings, caller, research, given)).toThrow(
    expect.objectContaining({ code: 'PROJECT_NOT_FOUND' }),
  );
});

it.each([undefined, '.'])(
  'names --project when the working directory is the root and the project is %s',
  async (given) => {
    const settings = await loadTestSettings('/');
    expect(() => resolveProject(settings, LOCAL_USER, research, given)).toThrow(
      expect.objectContaining({ suggestion: expect.stringContaining('--project') }),
    );
  },
);

it('reports a named project whose directory or records are missing, only to callers who may read it', async () => {
  const settings = await loadTestSettings(resolveInHome('main'));
  expect(checkNamedProjects(settings, LOCAL_USER)).toEqual([
    expect.objectContaining({
      name: 'project web',
      detail: expect.stringContaining('"adr", is not a directory'),
    }),
    {
      name: 'project gone',
      status: 'warning',
      detail: 'There is no directory at the path of the project "gone".',
      suggestion:
        'Correct research.projects.gone in config.yaml. A relative path starts from the directory of that file.',
    },
  ]);
  const signedIn = { roles: [], groups: [], scopes: [], groupsLeftOut: false };
  expect(checkNamedProjects(settings, { ...REMOTE, signedIn })).toEqual([]);
});
