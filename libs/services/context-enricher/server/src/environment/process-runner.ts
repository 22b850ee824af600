import path from 'node:path';
import { createCancelledError } from '@groundwork/calls';
import { GroundworkError } from '@groundwork/contracts';
import { getRootMessage } from '@groundwork/errors';
import { filterEnv, NETWORK_VARIABLES, runProcess } from '@groundwork/processes';
import { maskSecrets } from '@groundwork/secrets';
import type { Settings } from '../settings';
import type { Command } from './capability';

const MAX_CONCURRENT_PROCESSES = 3;
const ALLOWLISTED_ENV = /^(HOME|USER|LOGNAME|TMPDIR|TZ|XDG_\w+|DBUS_SESSION_BUS_ADDRESS)$/;

/** Runs processes without a shell, with a timeout and a concurrency limit that all calls share. */
export class ProcessRunner {
  private running = 0;
  private readonly waiting: (() => void)[] = [];

  constructor(private readonly settings: Pick<Settings, 'environment' | 'variables'>) {}

  async run(command: Command, signal?: AbortSignal): Promise<string> {
    if (this.running < MAX_CONCURRENT_PROCESSES) this.running++;
    else await new Promise<void>((resolve) => this.waiting.push(resolve));
    try {
      if (signal?.aborted) throw createCancelledError();
      return await this.readOutput(command, signal);
    } finally {
      const next = this.waiting.shift();
      if (next) next();
      else this.running--;
    }
  }

  private async readOutput({ program, args, variables }: Command, signal?: AbortSignal): Promise<string> {
    const { timeoutSeconds, outputBytes } = this.settings.environment;
    const name = path.basename(program);
    const controller = new AbortController();
    const timer = setTimeout(
      () => controller.abort(createTimeoutError(name, timeoutSeconds)),
      timeoutSeconds * 1000,
    );
    let bytes = 0;
    const { exitCode, stdout, stderr } = await runProcess({
      command: program,
      args,
      // The working directory must not be the checkout, against which a relative path in the settings would resolve.
      cwd: path.sep,
      env: { ...filterEnv(this.settings.variables, ALLOWLISTED_ENV, NETWORK_VARIABLES), ...variables },
      signal: AbortSignal.any(signal ? [signal, controller.signal] : [controller.signal]),
      onOutput({ length }, stream) {
        if (stream === 'stdout' && (bytes += length) > outputBytes)
          controller.abort(createOutputLimitError(`The output of ${name}`, outputBytes));
      },
    })
      .catch((error: unknown) => Promise.reject(createProcessError(name, getRootMessage(error))))
      .finally(() => clearTimeout(timer));
    if (signal?.aborted) throw createCancelledError();
    controller.signal.throwIfAborted();
    if (exitCode !== 0) throw createProcessError(name, stderr);
    return stdout.toString();
  }
}

function createProcessError(name: string, stderr: string): GroundworkError {
  const lastLine = maskSecrets(stderr).trim().split('\n').at(-1) ?? '';
  return new GroundworkError({
    code: 'SERVICE_UNAVAILABLE',
    message: `${name} failed: ${lastLine.slice(0, 400) || 'it gave no reason.'}`,
    suggestion: `Check that ${name} works in a terminal, or leave it out of environment.capabilities in config.yaml.`,
  });
}

function createTimeoutError(name: string, seconds: number): GroundworkError {
  return new GroundworkError({
    code: 'TIMEOUT',
    message: `${name} did not finish within ${seconds} s.`,
    suggestion:
      'Check that the engine or cluster is reachable, or raise environment.timeoutSeconds in config.yaml.',
  });
}

export function createOutputLimitError(subject: string, limit: number): GroundworkError {
  return new GroundworkError({
    code: 'TOO_LARGE',
    message: `${subject} is over the limit of ${limit.toLocaleString('en')} bytes.`,
    suggestion: 'Raise environment.outputBytes in config.yaml.',
  });
}
