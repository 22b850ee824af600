import type { Store } from '@groundwork/store';
import { Catch, type DynamicModule, Module, type Type } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import type { CustomTransportStrategy, MicroserviceOptions } from '@nestjs/microservices';
import { type Observable, throwError } from 'rxjs';
import { createContractCallerFactory } from './contract-caller';
import {
  CALL_PIPELINE,
  CONTRACT_CALLER_FACTORY,
  LOGGER,
  type Runtime,
  SETTINGS,
  STORE,
  UPSTREAM_CLIENT,
} from './runtime';

/** Nest's default filter replaces every error with "Internal server error". The transports need the original. */
@Catch()
class RethrowFilter {
  catch(error: unknown): Observable<never> {
    return throwError(() => error);
  }
}

@Module({})
class RuntimeModule {
  static forService(
    service: Type,
    { settings, log, client, upstreams }: Runtime,
    store: Store,
  ): DynamicModule {
    return {
      module: RuntimeModule,
      global: true,
      imports: [service],
      providers: [
        { provide: SETTINGS, useValue: settings },
        { provide: LOGGER, useValue: log },
        { provide: STORE, useValue: store },
        { provide: CALL_PIPELINE, useValue: client.pipeline },
        { provide: CONTRACT_CALLER_FACTORY, useValue: createContractCallerFactory(client) },
        { provide: UPSTREAM_CLIENT, useValue: upstreams },
      ],
      exports: [SETTINGS, LOGGER, STORE, CALL_PIPELINE, CONTRACT_CALLER_FACTORY, UPSTREAM_CLIENT],
    };
  }
}

export async function startService(
  store: Store,
  module: Type,
  strategy: CustomTransportStrategy,
  runtime: Runtime,
): Promise<{ close(): Promise<void> }> {
  const app = await NestFactory.createMicroservice<MicroserviceOptions>(
    RuntimeModule.forService(module, runtime, store),
    {
      strategy,
      // Nest's logger writes to stdout, which on stdio carries the protocol.
      logger: false,
      abortOnError: false,
    },
  );
  app.useGlobalFilters(new RethrowFilter());
  await app.listen();
  return {
    async close() {
      // Jobs stop first, while their dependencies are still open. The store closes last, after calls have drained.
      await store.stopJobs();
      await app.close();
      await store.close();
    },
  };
}
