import type { AnnouncedTool, Bus } from '@groundwork/bus';
import { type Operation, withTimeout } from '@groundwork/calls';
import { enforceLimit, type Limits, type UpstreamPolicy } from '@groundwork/config';
import { type Contract, getResultBytes } from '@groundwork/contracts';
import { estimateJsonBytes } from '@groundwork/json';
import { createPolicyError, evaluateToolPolicy } from '@groundwork/upstreams/core';
import * as z from 'zod';
import { createArgumentParser } from './plugin-arguments';

/** Creates the operation for an announced tool, under the same policy as an upstream tool. Throws if its schema cannot be enforced. */
export function createPluginOperation(
  { service, tool }: { readonly service: string; readonly tool: AnnouncedTool },
  policy: UpstreamPolicy,
  bus: Bus,
  limits: Limits,
): Operation {
  const { name } = tool;
  const parseArguments = createArgumentParser(tool);
  const effect = tool.annotations?.readOnlyHint ? 'read' : 'write';
  const contract: Contract = {
    service,
    name,
    effect,
    isPlugin: true,
    input: z.looseObject({}),
    output: z.unknown(),
  };
  const seconds = policy.timeoutSeconds ?? limits.repositorySeconds;
  return {
    name,
    effect,
    permission: { tool: name, prefix: service },
    authorise() {
      const decision = evaluateToolPolicy(tool, {}, policy);
      if (decision !== 'exposed') throw createPolicyError(service, name, decision);
    },
    validate(input) {
      enforceLimit(limits, 'requestBytes', estimateJsonBytes(limits.requestBytes, input));
      return parseArguments(input ?? {});
    },
    async dispatch(input, request) {
      const limit = { name, seconds, setting: `upstreams.${service}.timeoutSeconds` };
      const output = (await withTimeout(limit, request, (call) => bus.send(contract, input, call))) ?? null;
      enforceLimit(limits, 'resultBytes', getResultBytes(output));
      return output;
    },
  };
}
