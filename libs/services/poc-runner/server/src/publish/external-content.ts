import path from 'node:path';
import { GroundworkError } from '@groundwork/contracts';
import type { Snapshot } from '../projects/project';

const LFS_POINTER = /^version https:\/\/git-lfs\.github\.com\/spec\/v1\r?\n/;
const MAX_LFS_POINTER_BYTES = 1024;

/** Throws if the tree has a submodule or a Git LFS pointer, whose content would not be sent. */
export async function requireCompleteContent({ checkout, current }: Snapshot): Promise<void> {
  const { root } = checkout.directory;
  const [submodule] = await checkout.listIndexedSubmodules();
  if (submodule !== undefined) {
    throw new GroundworkError({
      code: 'FORBIDDEN',
      message: `${submodule} is a submodule, whose content Groundwork does not send. Nothing was sent.`,
      suggestion: `In ${root}, run "git rm --cached" on it and copy its files into the project, or push with git yourself.`,
    });
  }
  const usesLfs = current
    .entries()
    .some(
      ([name, { content }]) => path.basename(name) === '.gitattributes' && content.includes('filter=lfs'),
    );
  if (!usesLfs) return;
  for (const [name, { content }] of current) {
    if (content.length >= MAX_LFS_POINTER_BYTES || !LFS_POINTER.test(content.toString())) continue;
    throw new GroundworkError({
      code: 'FORBIDDEN',
      message: `${name} is a Git LFS pointer, and Groundwork does not send LFS objects. Nothing was sent.`,
      suggestion: `In ${root}, replace the pointer with the file's content, as "git lfs pull" does, or push with git yourself.`,
    });
  }
}
