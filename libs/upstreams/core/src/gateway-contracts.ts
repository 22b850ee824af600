import { type Contract, defineContract, type Effect } from '@groundwork/contracts';
import * as z from 'zod';
import { SERVER_ROLES } from './server-source';

// docs/bus.md describes these calls. Their inputs name a server, and never define one.
export const GATEWAY_SERVICE = 'gateway';

const ServerSelector = z.union([z.object({ name: z.string() }), z.object({ role: z.enum(SERVER_ROLES) })]);
const ToolCall = z.object({ name: z.string(), arguments: z.record(z.string(), z.unknown()).optional() });

/** The output is the return value of the corresponding method of `SharedUpstreams`. */
function defineGatewayContract<In extends z.ZodObject>(
  name: string,
  effect: Effect,
  input: In,
): Contract<In> {
  return defineContract({ service: GATEWAY_SERVICE, name, effect, input, output: z.unknown() });
}

export const findUpstream = defineGatewayContract(
  'find_upstream',
  'read',
  z.object({ server: ServerSelector }),
);

/** A write, so that the bus never resends it: the policy may allow a tool with side effects. */
export const callUpstreamTool = defineGatewayContract(
  'call_upstream_tool',
  'write',
  z.object({ server: ServerSelector, call: ToolCall }),
);

export const listReadOnlyTools = defineGatewayContract(
  'list_read_only_tools',
  'read',
  z.object({ patterns: z.array(z.string()) }),
);

export const callReadOnlyTool = defineGatewayContract(
  'call_read_only_tool',
  'read',
  z.object({ serverName: z.string(), call: ToolCall }),
);
