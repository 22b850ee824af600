import { readFile, realpath, stat } from 'node:fs/promises';
import path from 'node:path';
import { enforceLimit, type Limits, requireProject } from '@groundwork/config';
import { isWithin } from '@groundwork/files';
import { IgnoreFilter } from '@groundwork/gitignore';
import { isSecretFile, maskSecrets } from '@groundwork/secrets';
import { decodePage } from './page-text';
import type { Settings } from './settings';

const FILES = ['AGENTS.md', 'CLAUDE.md'];

const NO_INSTRUCTIONS = `# No instructions for agents

This project has no AGENTS.md or CLAUDE.md with any text. Add an AGENTS.md at its root that says how to build and test it, and which conventions to keep. Until then, use search_processes to learn how the team works.
`;

export async function readAgentsContext(settings: Settings): Promise<string> {
  const project = requireProject(settings);
  const filesByText = new Map<string, string[]>();
  for (const file of FILES) {
    const text = await readInstructions(project, file, settings.limits);
    if (text) filesByText.set(text, [...(filesByText.get(text) ?? []), file]);
  }
  if (filesByText.size === 0) return NO_INSTRUCTIONS;
  return Array.from(filesByText, ([text, files]) => `# ${files.join(' and ')}\n\n${text}\n`).join('\n');
}

async function readInstructions(project: string, file: string, limits: Limits): Promise<string | undefined> {
  const real = await realpath(path.join(project, file)).catch(() => undefined);
  if (real === undefined) return undefined;
  if (!isWithin(project, real))
    return 'This file is a link that leads out of the project, so it was not read.';
  if (isLinkToPrivateFile(project, file, real))
    return 'This file is a link to a file that git ignores or that holds secrets, so it was not read.';
  const stats = await stat(real);
  if (!stats.isFile()) return undefined;
  enforceLimit(limits, 'documentBytes', stats.size);
  const { text, warning } = decodePage(await readFile(real));
  const instructions = maskSecrets(text, { file }).replace(/\r\n?/g, '\n').trim();
  return warning === undefined ? instructions : `Warning for ${file}: ${warning}\n\n${instructions}`;
}

/**
 * A committed link is untrusted, and could point to the user's `.env`. A link that git ignores was made by
 * the user.
 */
function isLinkToPrivateFile(project: string, file: string, target: string): boolean {
  const relativeTarget = path.relative(project, target);
  if (FILES.includes(relativeTarget)) return false;
  if (isSecretFile(relativeTarget) || relativeTarget.split(path.sep).includes('.git')) return true;
  const filter = new IgnoreFilter([project]);
  return filter.ignores(target, false) && !filter.ignores(path.join(project, file), false);
}
