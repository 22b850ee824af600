import path from 'node:path';
import type { File } from '@groundwork/git';
import * as z from 'zod';
import type { ProjectDirectory } from '../files/project-directory';
import { isInsideProject } from '../files/project-path';
import { createLeakError, findFileLeaks } from '../publish/leaks';
import { createBuildError } from './build-errors';
import type { Upload } from './upload';

const Assets = z.looseObject({ directory: z.string() });

/**
 * Reads the static assets after the build. Symbolic links are neither followed nor uploaded, so none can
 * point outside the project.
 */
export function readAssets(projectDirectory: ProjectDirectory, assetsConfig: unknown): Upload {
  if (assetsConfig === undefined) return { files: new Map(), config: {} };
  const assets = Assets.safeParse(assetsConfig).data;
  const directory = path.posix.join(assets?.directory ?? '.', '.').replace(/\/$/, '');
  if (!isInsideProject(directory) || directory === '.')
    throw createBuildError([], 'assets.directory must be a directory inside the project, such as "public".');

  const listRecursively = (name: string): string[] => [
    name,
    ...projectDirectory.list(name).flatMap(listRecursively),
  ];
  const assetFiles = [...projectDirectory.readAll(listRecursively(directory))].filter(
    ([, { kind }]) => kind !== 'link',
  );
  const leaks = assetFiles.flatMap(([name, { content }]) => findFileLeaks(content, name));
  if (leaks.length > 0) throw createLeakError(leaks, 'Assets are public. Remove the secret from the file.');
  return {
    files: new Map(
      assetFiles.map(([name, file]): [string, File] => [`assets/${name.slice(directory.length + 1)}`, file]),
    ),
    config: { assets: { ...assets, directory: 'assets' } },
  };
}
