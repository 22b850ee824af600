import { readdirSync, readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import { runClient } from './clients';
import { readImageEntrypoint } from './dockerfile';
import type { Container } from './local-containers';

interface ComposeService {
  readonly build?: object;
  readonly entrypoint: readonly string[] | null;
  readonly command: readonly string[];
  readonly environment: Readonly<Record<string, string | null>>;
  readonly volumes: readonly { type: string; source: string; target: string }[];
  readonly healthcheck?: { test: readonly string[] };
}

/** The services of docker-compose.yml, as `docker-compose config` resolves them. */
export async function readComposeServices(envFile: string): Promise<Record<string, ComposeService>> {
  const args = ['--env-file', envFile, '--profile', 'operator', 'config', '--format', 'json'];
  const { stdout } = await runClient('docker-compose', args);
  return (JSON.parse(stdout) as { services: Record<string, ComposeService> }).services;
}

export function toContainer([name, service]: [string, ComposeService]): Container {
  const { build, entrypoint, command, environment, volumes, healthcheck } = service;
  const files = volumes
    .filter(({ type }) => type === 'bind')
    .flatMap(({ source, target }) =>
      listFiles(source).map(
        (file) => [path.join(target, file), readFileSync(path.join(source, file), 'utf8')] as const,
      ),
    );
  const [, port, probePath] = /127\.0\.0\.1:(\d+)(\/\w+)/.exec(healthcheck?.test.join() ?? '') ?? [];
  const ports = build ? [8080, 9090] : [4222, 8222];
  return {
    name,
    command: [...(entrypoint ?? (build ? readImageEntrypoint() : [])), ...command],
    env: Object.fromEntries(Object.entries(environment).map(([key, value]) => [key, value ?? ''])),
    ports,
    addresses: ports.map((containerPort) => `${name}:${containerPort}`),
    mounts: volumes
      .filter(({ type, source }) => type !== 'bind' || statSync(source).isDirectory())
      .map(({ target }) => target),
    files: Object.fromEntries(files),
    readiness: probePath === undefined ? undefined : { port: Number(port), path: probePath },
  };
}

function listFiles(source: string): string[] {
  const names = statSync(source).isFile() ? [''] : readdirSync(source, { recursive: true, encoding: 'utf8' });
  return names.filter((name) => statSync(path.join(source, name)).isFile());
}
