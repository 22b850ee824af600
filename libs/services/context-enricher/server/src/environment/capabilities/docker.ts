import { createHash } from 'node:crypto';
import path from 'node:path';
import { readTextFile } from '@groundwork/files';
import { tryParseJson } from '@groundwork/json';
import { filterEnv } from '@groundwork/processes';
import * as z from 'zod';
import type { Capability } from '../capability';
import { createEngine, type Engine, ENGINE_PROBES, type EngineProbe, listEngineTargets } from '../engines';

const ClientSettings = z.object({ currentContext: z.string().min(1) });
const ContextFile = z.object({ Endpoints: z.object({ docker: z.object({ Host: z.string() }) }) });
const FORWARDED_ENV = /^(DOCKER_(TLS|TLS_VERIFY|CERT_PATH|API_VERSION)|SSH_AUTH_SOCK)$/;

export const docker: Capability<EngineProbe> = {
  name: 'docker',
  names: ['docker'],
  nouns: ['containers'],
  hints: ['container', 'images', 'volumes', 'compose', 'services'],
  probes: ENGINE_PROBES,
  listTargets(environment) {
    const program = environment.programs.find('docker');
    if (!program) return [];
    const { DOCKER_CONFIG, DOCKER_CONTEXT, DOCKER_HOST, HOME = path.sep } = environment.variables;
    const directory =
      DOCKER_CONFIG && environment.programs.isOutside(DOCKER_CONFIG)
        ? DOCKER_CONFIG
        : path.join(HOME, '.docker');
    const readJson = (...parts: string[]): unknown =>
      tryParseJson(readTextFile(path.join(directory, ...parts)).trim());

    const findEngine = (context: string): Engine => {
      if (context.includes('://')) return createEngine(context, '--host');
      const id = createHash('sha256').update(context).digest('hex');
      const address =
        context === 'default'
          ? 'unix:///var/run/docker.sock'
          : ContextFile.safeParse(readJson('contexts/meta', id, 'meta.json')).data?.Endpoints.docker.Host;
      return { context, address, selector: `--context=${context}` };
    };
    const current = DOCKER_HOST
      ? createEngine(DOCKER_HOST, '--host')
      : findEngine(
          DOCKER_CONTEXT ??
            ClientSettings.safeParse(readJson('config.json')).data?.currentContext ??
            'default',
        );
    const variables = { ...filterEnv(environment.variables, FORWARDED_ENV), DOCKER_CONFIG: directory };
    return listEngineTargets('docker', environment, { program, variables }, current, findEngine);
  },
};
