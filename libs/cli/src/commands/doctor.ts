import { existsSync } from 'node:fs';
import { unwrapEnvelope } from '@groundwork/calls';
import { EXIT_CODES, toPrintable, toSuccessEnvelope } from '@groundwork/commands';
import { requireProject, type Settings } from '@groundwork/config';
import {
  Envelope,
  getHealth,
  getWorstStatus,
  type HealthCheck,
  toFailedCheck,
  VERSION,
} from '@groundwork/contracts';
import { checkStateDirectory } from '@groundwork/files';
import { checkStoreFiles } from '@groundwork/store';
import { callTool } from '../call-tool';
import type { Invocation } from '../invocation';
import { renderHealth } from '../render/health';
import { checkSignIn } from './login/check-sign-in';

/** Runs the local checks, then adds those of `get_health`. */
export async function runDoctor(invocation: Invocation): Promise<void> {
  const { flags, settings, terminal } = invocation;
  const health = Envelope.parse((await callTool(invocation, getHealth.name, {})).structuredContent);
  const signInChecks = await checkSignIn(invocation);
  // An unauthenticated user still gets the failed sign-in check and the local checks.
  const isUnauthenticated = !health.success && signInChecks.some(({ status }) => status === 'failed');
  const localChecks = [
    ...[...(flags.url === undefined ? checkMachine(settings) : []), ...signInChecks].map((check) => ({
      component: 'groundwork',
      ...check,
    })),
    ...(flags.url === undefined ? await checkStoreFiles(settings) : []),
  ];
  // A local check is more thorough than the one of the same name from get_health.
  const checks = [
    ...localChecks,
    ...(isUnauthenticated ? [] : getHealth.output.parse(unwrapEnvelope(health)).checks).filter(
      ({ component, name }) =>
        !localChecks.some((local) => local.component === component && local.name === name),
    ),
  ];
  const data = { status: getWorstStatus(checks), checks };
  if (flags.json) terminal.printJson(toSuccessEnvelope(data));
  else renderHealth(toPrintable(data), terminal);
  process.exitCode = data.status === 'failed' ? EXIT_CODES.failed : EXIT_CODES.success;
}

function checkMachine(settings: Settings): HealthCheck[] {
  const { configFile, natsUrl } = settings;
  return [
    { name: 'version', status: 'ok', detail: `${VERSION} on Node ${process.versions.node}` },
    {
      name: 'settings',
      status: 'ok',
      detail: existsSync(configFile) ? configFile : `the defaults, as there is no ${configFile}`,
    },
    checkStateDirectory(settings),
    checkProject(settings),
    { name: 'services', status: 'ok', detail: natsUrl === undefined ? 'in this process' : 'on NATS' },
  ];
}

function checkProject(settings: Settings): HealthCheck {
  try {
    return { name: 'project', status: 'ok', detail: requireProject(settings) };
  } catch (error) {
    return toFailedCheck('project', 'warning', error);
  }
}
