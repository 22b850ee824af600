import { defineConfig, OneOrMany, Seconds } from '@groundwork/contracts';
import * as z from 'zod';

export const DISCOVERY_TIMEOUT = { limit: 'discoverySeconds', defaultSeconds: 600 } as const;

const DiscoveryConfig = z.strictObject({
  characters: z
    .int()
    .positive()
    .default(100_000)
    .describe("The maximum combined length of a discovery's problem, ideas and plan."),
  waitSeconds: Seconds.default(45).describe(
    'How long a call from an MCP client waits for Work IQ before it tells the client to call again.',
  ),
  workiq: z
    .strictObject({
      command: z
        .array(z.string().min(1))
        .min(1)
        .default(['workiq', 'mcp'])
        .describe("The command that runs Work IQ's MCP server."),
      timeoutSeconds: Seconds.default(300).describe('The timeout for one Work IQ query.'),
    })
    .prefault({}),
});

export const config = defineConfig({
  sections: { discovery: DiscoveryConfig.prefault({}) },
  limits: {
    discoverySeconds: Seconds.default(DISCOVERY_TIMEOUT.defaultSeconds).describe(
      'The timeout for enriching or planning a discovery.',
    ),
  },
  accessRule: {
    discoveries: OneOrMany.default([]).describe(
      "Other users' discoveries that these callers may use, by id.",
    ),
  },
});
