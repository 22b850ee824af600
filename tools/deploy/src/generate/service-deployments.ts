import { readFileSync } from 'node:fs';
import path from 'node:path';
import { loadManifests } from '@groundwork/registry';
import { WORKSPACE } from '@groundwork/testing';
import { parse } from 'yaml';
import * as z from 'zod';

const Overrides = z.record(z.string(), z.json()).default({});

/** The schema of apps/<service>/deployment.yaml, which docs/writing-a-service.md describes. */
const DeploymentFile = z.strictObject({
  variables: z.array(z.string().regex(/^[A-Z][A-Z\d_]*$/)).default([]),
  repositories: z.enum(['all', 'handbook']).optional(),
  clusterAccess: z.literal(true).optional(),
  sandbox: z.boolean().default(false),
  helm: Overrides,
  compose: Overrides,
});

export interface ServiceDeployment extends z.infer<typeof DeploymentFile> {
  readonly name: string;
  readonly calls: readonly string[];
}

/** Joins each manifest in the registry with the deployment.yaml of its app. */
export async function loadServiceDeployments(): Promise<ServiceDeployment[]> {
  return (await loadManifests()).map(({ name, calls }) => {
    const file = `apps/${name}/deployment.yaml`;
    return { name, calls, ...parseDeploymentFile(file, readFileSync(path.join(WORKSPACE, file), 'utf8')) };
  });
}

export function parseDeploymentFile(file: string, text: string): z.infer<typeof DeploymentFile> {
  const { data, error } = DeploymentFile.safeParse(parse(text) ?? {});
  if (error) throw new Error(`${file} is invalid:\n${z.prettifyError(error)}`);
  return data;
}
