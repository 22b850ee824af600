import { identifyProcessCaller } from '@groundwork/auth';
import { createRequestContext, type Operation } from '@groundwork/calls';
import type { ToolClient } from '@groundwork/commands';
import { type Envelope, GroundworkError } from '@groundwork/contracts';
import { type Invocation, openCatalog } from './invocation';

export async function withToolClient<T>(
  invocation: Invocation,
  callback: (client: ToolClient) => Promise<T>,
): Promise<T> {
  const { url } = invocation.flags;
  await using client =
    url === undefined
      ? await createLocalToolClient(invocation)
      : await (await import('./remote-tool-client')).createRemoteToolClient(url, invocation);
  return await callback(client);
}

export async function runOperation(invocation: Invocation, operation: Operation): Promise<Envelope> {
  const caller = await identifyProcessCaller(invocation.settings, invocation.log)();
  await using catalog = await openCatalog(invocation);
  return await catalog.pipeline.run(operation, undefined, { origin: createRequestContext(caller, 'cli') });
}

async function createLocalToolClient(invocation: Invocation): Promise<ToolClient> {
  const caller = await identifyProcessCaller(invocation.settings, invocation.log)();
  const catalog = await openCatalog(invocation);
  return {
    async listTools() {
      if (!caller.refusal) await catalog.startUp();
      for (const { name, status, detail, suggestion = '' } of catalog.upstreams.invalidFileChecks) {
        if (status === 'failed' && name === invocation.settings.mcpConfig)
          throw new GroundworkError({ code: 'NOT_CONFIGURED', message: detail, suggestion });
        invocation.log.warn({ suggestion }, detail);
      }
      return catalog.listTools(caller);
    },
    callTool: (name, input, options) =>
      catalog.callTool(
        { name, arguments: input },
        { ...options, origin: createRequestContext(caller, 'cli') },
      ),
    [Symbol.asyncDispose]: () => catalog[Symbol.asyncDispose](),
  };
}
