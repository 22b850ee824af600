import { readFileSync } from 'node:fs';
import path from 'node:path';
import { WORKSPACE } from '@groundwork/testing';

/** Where `npm install --global` puts the package in the official Node image. */
export const IMAGE_PACKAGE_DIRECTORY = '/usr/local/lib/node_modules/groundwork-mcp';

export function readDockerfile(): string {
  return readFileSync(path.join(WORKSPACE, 'deploy/Dockerfile'), 'utf8');
}

export function readImageEntrypoint(): string[] {
  return JSON.parse(readInstruction('ENTRYPOINT')) as string[];
}

export function readImageEnvironment(): Record<string, string> {
  return Object.fromEntries(
    Array.from(readInstruction('ENV').matchAll(/(\w+)=(\S+)/g), ([, name = '', value = '']) => [name, value]),
  );
}

function readInstruction(instruction: string): string {
  return new RegExp(`^${instruction} (.*)$`, 'm').exec(readDockerfile())?.[1] ?? '';
}
