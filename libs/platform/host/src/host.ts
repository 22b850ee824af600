import type { Bus } from '@groundwork/bus';
import { Store } from '@groundwork/store';
import type { Type } from '@nestjs/common';
import { addStoreCheck } from './add-store-check';
import { LocalServer } from './local-server';
import type { Runtime } from './runtime';
import { startService } from './start-service';

/** Starts a service's Nest module in this process, and returns a bus connected to it. `service` is its store's namespace. */
export async function hostInProcess(module: Type, runtime: Runtime, service = module.name): Promise<Bus> {
  const server = new LocalServer(runtime);
  const store = new Store(service, runtime.settings, runtime.log);
  const app = await startService(store, module, server, runtime);
  return {
    send: (contract, input, call) => addStoreCheck(contract, server.handleCall(contract, input, call), store),
    ping: () => Promise.resolve(),
    close: () => app.close(),
  };
}
