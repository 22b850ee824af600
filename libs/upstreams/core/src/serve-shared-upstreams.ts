import { type Broker, Responder } from '@groundwork/bus';
import { type Call, parseInput } from '@groundwork/calls';
import type { Limits } from '@groundwork/config';
import type { Contract, Input } from '@groundwork/contracts';
import type { Logger } from '@groundwork/telemetry';
import {
  callReadOnlyTool,
  callUpstreamTool,
  findUpstream,
  GATEWAY_SERVICE,
  listReadOnlyTools,
} from './gateway-contracts';
import type { SharedUpstreams } from './shared-upstreams';

/** Answers `RemoteSharedUpstreams` in the gateways' queue group. Returns a function that drains the calls in flight. */
export function serveSharedUpstreams(
  shared: SharedUpstreams,
  { nats }: Broker,
  limits: Limits,
  log: Logger,
): () => Promise<void> {
  const responder = new Responder(nats, GATEWAY_SERVICE, limits, log);
  let inFlightCount = 0;
  const addHandler = <C extends Contract>(
    contract: C,
    handle: (input: Input<C>, request: Call) => Promise<unknown>,
  ): void =>
    responder.serve(contract.name, async (input, request) => {
      inFlightCount++;
      try {
        // JSON has no undefined.
        return (await handle(parseInput(contract, input), request)) ?? null;
      } finally {
        inFlightCount--;
      }
    });

  addHandler(findUpstream, ({ server }, request) => shared.findServer(server, request));
  addHandler(callUpstreamTool, ({ server, call }, request) => shared.callTool(server, call, request));
  addHandler(listReadOnlyTools, ({ patterns }, request) => shared.listReadOnlyTools(patterns, request));
  addHandler(callReadOnlyTool, ({ serverName, call }, request) =>
    shared.callReadOnlyTool(serverName, call, request),
  );
  // Draining takes seconds while NATS is down, which must not delay the exit of an idle gateway.
  return async () => (inFlightCount > 0 ? responder.drain() : undefined);
}
