import {
  addServiceOptions,
  applyServerFlags,
  createRootCommand,
  type GlobalFlags,
  runRootCommand,
  type ServerFlags,
} from '@groundwork/commands';
import { loadServiceSettings, type Settings } from '@groundwork/config';
import { type Service, VERSION } from '@groundwork/contracts';
import { createStopSignal } from '@groundwork/processes';
import { createLogger, type Logger } from '@groundwork/telemetry';
import type { Type } from '@nestjs/common';

/** The main function of a service's app. It takes the same flags as `groundwork service <name>`. */
export function runServiceApp(service: Service, module: Type): Promise<void> {
  const command = addServiceOptions(createRootCommand(service.name, VERSION)).action(
    async (flags: GlobalFlags & ServerFlags) => {
      const settings = await loadServiceSettings(service, flags);
      await runService(
        service,
        module,
        applyServerFlags(settings, flags),
        createLogger(settings.logLevel ?? 'info'),
      );
    },
  );
  return runRootCommand(command, process.argv.slice(2));
}

/** Runs `module` as one replica on NATS, until the process receives a stop signal and its calls have drained. */
export async function runService(
  service: Service,
  module: Type,
  settings: Settings,
  log: Logger,
): Promise<void> {
  const stopSignal = createStopSignal();
  // A dynamic import, so that a process without a broker loads neither the NATS client nor the metrics library.
  const { runReplica } = await import('./replica');
  await runReplica(service, module, settings, log.child({ service: service.name }), stopSignal);
}
