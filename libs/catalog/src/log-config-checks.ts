import type { HealthCheck } from '@groundwork/contracts';
import type { Logger } from '@groundwork/telemetry';

interface ChangeEmitter {
  on(event: 'change', listener: () => void): unknown;
}

/** Logs the result of `checkConfig` now, and each new check after a `change` event of one of `emitters`. */
export function logConfigChecks(
  checkConfig: () => HealthCheck[],
  emitters: readonly ChangeEmitter[],
  log: Logger,
): void {
  let loggedChecks: HealthCheck[] = [];
  const logNewChecks = (): void => {
    const checks = checkConfig();
    for (const { name, status, detail, suggestion } of checks)
      if (!loggedChecks.some((check) => check.name === name && check.detail === detail))
        log[status === 'ok' ? 'info' : 'warn']({ setting: name, suggestion }, detail);
    loggedChecks = checks;
  };
  logNewChecks();
  for (const emitter of emitters) emitter.on('change', logNewChecks);
}
