import path from 'node:path';
import { DEFAULT_PROJECT, getPermissions } from '@groundwork/access';
import type { Caller } from '@groundwork/calls';
import { getCurrentProject, requireProject } from '@groundwork/config';
import { research } from '@groundwork/context-enricher/contract';
import { GroundworkError, type HealthCheck, toFailedCheck, type Tool } from '@groundwork/contracts';
import { isRootOrHome, resolvePath, resolveRealDirectory } from '@groundwork/files';
import { resolveDecisionDirectory } from '../decisions/decision-directory';
import type { Settings } from '../settings';

export interface Project {
  /** A real path. */
  readonly root: string;
  /** The configured directory of the project's decision records. */
  readonly adrDirectory?: string;
}

/** Resolves a call's `project`: a name from the settings or, for the local user only, a directory. */
export function resolveProject(settings: Settings, caller: Caller, tool: Tool, requested?: string): Project {
  const permissions = getPermissions(caller, settings);
  permissions.require({ tool: tool.name, project: requested ?? DEFAULT_PROJECT });
  if (requested === undefined) return getDefaultProject(settings);
  const { projects } = settings.research;
  const configured = Object.hasOwn(projects, requested) ? projects[requested] : undefined;
  if (configured) {
    const root = resolveRoot(configured, settings);
    if (root === undefined) throw createMissingDirectoryError(requested);
    return { root, adrDirectory: configured.decisions };
  }
  if (requested === DEFAULT_PROJECT) return getDefaultProject(settings);
  const root = caller.local ? resolveRealDirectory(toAbsolutePath(settings, requested)) : undefined;
  if (root === undefined) {
    const allowedProjects = Object.keys(projects).filter((project) =>
      permissions.allows({ tool: tool.name, project }),
    );
    throw createUnknownProjectError(requested, allowedProjects, caller);
  }
  if (root === settings.project || !isRootOrHome(root)) return createProject(settings, root);
  throw createNotFoundError(
    `${root} is the root or the home directory, not a project.`,
    "Give a repository's directory, or start Groundwork with --project <folder>.",
  );
}

export function getDefaultProject(settings: Settings): Project {
  return createProject(settings, requireProject(settings));
}

/** A misconfigured project is only a warning, because the other projects are still served. */
export function checkNamedProjects(settings: Settings, caller: Caller): HealthCheck[] {
  const permissions = getPermissions(caller, settings);
  return Object.keys(settings.research.projects)
    .filter((project) => permissions.allows({ tool: research.name, project }))
    .flatMap((project): HealthCheck[] => {
      try {
        const { root, adrDirectory } = resolveProject(settings, caller, research, project);
        if (adrDirectory !== undefined) resolveDecisionDirectory(root, adrDirectory);
        return [];
      } catch (error) {
        return [toFailedCheck(`project ${project}`, 'warning', error)];
      }
    });
}

function resolveRoot(configured: { readonly path: string }, { configFile }: Settings): string | undefined {
  return resolveRealDirectory(resolvePath(path.dirname(configFile), configured.path));
}

function createProject(settings: Settings, root: string): Project {
  const { projects, decisions } = settings.research;
  const configured = Object.values(projects).find((project) => resolveRoot(project, settings) === root);
  return {
    root,
    adrDirectory: configured?.decisions ?? (root === getCurrentProject(settings) ? decisions : undefined),
  };
}

function toAbsolutePath(settings: Settings, input: string): string {
  const isRelative = !path.isAbsolute(input) && !/^~(?=$|\/)/.test(input);
  return resolvePath(isRelative ? requireProject(settings) : path.sep, input);
}

function createUnknownProjectError(
  requested: string,
  names: readonly string[],
  { local }: Caller,
): GroundworkError {
  const choices = [
    'Omit project to use the default project',
    ...(names.length > 0 ? [`use one of ${names.join(', ')}`] : []),
    local ? 'give the full path of a directory' : 'have it named under research.projects in config.yaml',
  ];
  return createNotFoundError(`There is no project "${requested}".`, `${choices.join(', or ')}.`);
}

function createMissingDirectoryError(name: string): GroundworkError {
  return createNotFoundError(
    `There is no directory at the path of the project "${name}".`,
    `Correct research.projects.${name} in config.yaml. A relative path starts from the directory of that file.`,
  );
}

function createNotFoundError(message: string, suggestion: string): GroundworkError {
  return new GroundworkError({ code: 'PROJECT_NOT_FOUND', message, suggestion });
}
