import { symlinkSync } from 'node:fs';
import { ConfigFile } from '@groundwork/config';
import { createTempDirectory, runGitSync, writeFiles } from '@groundwork/testing';
import { findHandbook, removeNestedPaths } from './find-handbook';

const { limits } = ConfigFile.parse({});
const createProject = (files) =>
  createTempDirectory(Object.fromEntries(files.split(' ').map((file) => [file, ''])));
const listCandidates = (project) =>
  findHandbook(project, limits).candidates.map(
    ({ kind, folder: directory, documents, suggested }) =>
      `${suggested ? '+' : '-'} ${kind} ${directory} ${documents}`,
  );

describe('findHandbook', () => {
  it('suggests the outermost docs, runbooks and checklists, and offers the rest', () => {
    const project = createProject(
      'README.md Docs/a.md Docs/guides/b.MDX Docs/checklists/c.md ops/on-call-runbooks/d.md notes/e.md examples/docs/f.md src/docs/x.ts',
    );
    expect(listCandidates(project)).toEqual([
      '+ processes Docs 3',
      '- processes examples/docs 1',
      '+ processes ops/on-call-runbooks 1',
      '- processes notes 1',
      '- processes . 7',
      '+ checklists Docs/checklists 1',
    ]);
  });

  it('excludes git-ignored files and other worktrees from candidates and counts', () => {
    const project = createProject('docs/a.md');
    runGitSync(project, ['init']);
    runGitSync(project, ['add', '.']);
    runGitSync(project, ['commit', '--message=Start']);
    runGitSync(project, ['worktree', 'add', 'old']);
    writeFiles(project, {
      '.gitignore': 'site\n*.local.md',
      'site/docs/a.md': '',
      'docs/checklist.local.md': '',
    });
    expect(listCandidates(project)).toEqual(['+ processes docs 1']);
  });

  it('suggests the root directory if most files are markdown', () => {
    expect(listCandidates(createProject('hiring.md reviews.md leave.md guides/a.md'))).toEqual([
      '- processes guides 1',
      '+ processes . 4',
    ]);
  });

  it('suggests the checklists that are outside a checklist directory', () => {
    const project = createProject(
      'docs/a.md docs/launch-checklist.md checklists/pr-checklist.md examples/Checklist.md',
    );
    expect(listCandidates(project).filter((line) => line.includes(' checklists '))).toEqual([
      '+ checklists checklists 1',
      '+ checklists docs/launch-checklist.md 1',
      '- checklists examples/Checklist.md 1',
    ]);
  });

  it('skips third-party directories and symbolic links', () => {
    const project = createProject('node_modules/a/docs/a.md vendor/docs/b.md .venv/docs/c.md');
    symlinkSync(createProject('d.md'), `${project}/docs`);
    expect(listCandidates(project)).toEqual([]);
  });
});

it('removeNestedPaths keeps only the outermost relative and absolute paths', () => {
  const packages = Array.from({ length: 30_000 }, (_, index) => `packages/${index}/docs`);
  expect(removeNestedPaths([...packages, 'packages/7/docs/guides', 'packages/7/docs'])).toEqual(packages);
  expect(removeNestedPaths(['docs', '/srv/wiki/ops', '.', '/srv/wiki'])).toEqual(['.', '/srv/wiki']);
});
