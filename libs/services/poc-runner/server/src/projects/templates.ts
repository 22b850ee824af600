import { readdirSync } from 'node:fs';
import path from 'node:path';
import type { Caller } from '@groundwork/calls';
import { GroundworkError } from '@groundwork/contracts';
import {
  isRootOrHome,
  isWithin,
  resolvePackagePath,
  resolvePath,
  resolveRealDirectory,
} from '@groundwork/files';
import { type Files, parseRemote, type Remote, type Repository, withTempRepository } from '@groundwork/git';
import { BUILT_IN_TEMPLATES } from '@groundwork/poc-runner/contract';
import { ProjectDirectory } from '../files/project-directory';
import { isInsideProject, parseProjectPath } from '../files/project-path';
import { enforceFilesSize, enforceProjectSize, type SizeLimits } from '../files/project-size';
import type { Settings } from '../settings';

/**
 * Reads a built-in template, a directory or a git URL, without running any of its code. Returns undefined for
 * any other `template`.
 */
export async function readTemplate(
  template: string,
  caller: Caller,
  settings: Settings,
  signal: AbortSignal,
): Promise<Files | undefined> {
  if (BUILT_IN_TEMPLATES.some((name) => name === template)) return readBuiltInTemplate(template);
  if (/^[^/]+:/.test(template)) return fetchGitTemplate(template, caller, settings, signal);
  if (!/^[.~]|\//.test(template)) return undefined;

  const directory = resolveRealDirectory(resolveLocalPath(template, caller, settings));
  if (directory === undefined) throw createTemplateNotFoundError(template);
  if (isRootOrHome(directory) || isWithin(directory, settings.home)) {
    throw new GroundworkError({
      code: 'VALIDATION_ERROR',
      message: `${directory} is or holds your home or state directory.`,
      suggestion: 'Name the directory of one project.',
    });
  }
  return withTempRepository(settings.variables, (repository) =>
    readDirectoryTemplate(directory, repository, settings.poc),
  );
}

/** Includes the files of nested repositories, such as submodules. */
async function readDirectoryTemplate(
  root: string,
  repository: Repository,
  limits: SizeLimits,
): Promise<Files> {
  const { files, repositories } = await new ProjectDirectory(root).scan(repository, limits);
  const allFiles = new Map(files);
  for (const nested of repositories) {
    for (const [name, file] of await readDirectoryTemplate(path.join(root, nested), repository, limits))
      allFiles.set(`${nested}/${name}`, file);
    enforceFilesSize(allFiles, limits);
  }
  return allFiles;
}

/** npm omits `.gitignore` from a package, so the templates store it as `gitignore`. */
function readBuiltInTemplate(name: string): Files {
  const root = resolvePackagePath('templates', name);
  const files = new ProjectDirectory(root).readAll(readdirSync(root, { recursive: true, encoding: 'utf8' }));
  return new Map([...files].map(([file, content]) => [file === 'gitignore' ? '.gitignore' : file, content]));
}

async function fetchGitTemplate(
  template: string,
  caller: Caller,
  settings: Settings,
  signal: AbortSignal,
): Promise<Files> {
  const [url = '', ref = 'HEAD'] = template.split('#');
  const remote = requireAllowedRemote(url, caller, settings);
  if (!/^\w[\w./-]*$/.test(ref)) throw createTemplateNotFoundError(template);
  const files = await withTempRepository(settings.variables, async (repository) => {
    const tip = await repository.fetchTip(remote, ref, signal);
    const [submodule] = await repository.listSubmodules(tip);
    if (submodule === undefined)
      return repository.readFiles(tip, (count, bytes) => enforceProjectSize(settings.poc, count, bytes));
    throw new GroundworkError({
      code: 'VALIDATION_ERROR',
      message: `The template has the submodule ${submodule}, and Groundwork fetches none.`,
      suggestion: 'Clone it with --recurse-submodules, and name that directory as the template.',
    });
  });
  return new Map(
    [...files].flatMap(([name, file]) => (isInsideProject(name) ? [[parseProjectPath(name), file]] : [])),
  );
}

/** A remote caller may name only the hosts in `poc.gitHosts`. */
export function requireAllowedRemote(url: string, caller: Caller, { poc }: Settings): Remote {
  const remote = parseRemote(url);
  if (caller.local || (remote.protocol !== 'file' && poc.gitHosts.includes(remote.host))) return remote;
  throw new GroundworkError({
    code: 'FORBIDDEN',
    message: `A remote caller may not use ${remote.host || 'a repository on the server'}.`,
    suggestion: "Use a host that is listed under poc.gitHosts in the server's config.yaml.",
  });
}

export function resolveLocalPath(rawPath: string, caller: Caller, { natsUrl }: Settings): string {
  if (!caller.local) {
    throw new GroundworkError({
      code: 'FORBIDDEN',
      message: 'A remote caller may not name a directory on the server.',
      suggestion: 'Use a built-in template, a git URL or one of your projects, and omit folder.',
    });
  }
  if (rawPath.includes('\0') || (natsUrl !== undefined && !path.isAbsolute(rawPath))) {
    throw new GroundworkError({
      code: 'VALIDATION_ERROR',
      message: `poc-runner cannot resolve the path ${JSON.stringify(rawPath)}.`,
      suggestion: 'Pass an absolute path.',
    });
  }
  return resolvePath(process.cwd(), rawPath);
}

export function createTemplateNotFoundError(template: string): GroundworkError {
  return new GroundworkError({
    code: 'TEMPLATE_NOT_FOUND',
    message: `There is no template ${JSON.stringify(template.slice(0, 200))}.`,
    suggestion: `Use one of ${BUILT_IN_TEMPLATES.join(', ')}, a directory such as ./starter, a git URL, or the name of a project.`,
  });
}
