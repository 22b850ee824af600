import { globSync } from 'node:fs';
import path from 'node:path';
import type { Type } from '@nestjs/common';

/**
 * Returns the exports of every `*.controller.ts` under `directory`, each of which must export only controllers. It
 * runs from source only: the build replaces its caller, `controllers.ts`, with static imports.
 */
export async function importControllers(directory: string): Promise<Type[]> {
  const controllers: Type[] = [];
  for (const file of globSync('**/*.controller.ts', { cwd: directory }).sort())
    controllers.push(...Object.values((await import(path.join(directory, file))) as Record<string, Type>));
  return controllers;
}
