import { defineConfig, OneOrMany, Seconds } from '@groundwork/contracts';
import * as z from 'zod';

export const ITERATION_TIMEOUT = { limit: 'iterationSeconds', defaultSeconds: 600 } as const;

const PocConfig = z.strictObject({
  gitHosts: z
    .array(z.string().toLowerCase())
    .default([])
    .describe('The git hosts that a remote caller may name, each with its port if the URL has one.'),
  projectFiles: z.int().positive().default(10_000).describe('The maximum number of files in a PoC.'),
  projectBytes: z.int().positive().default(100_000_000).describe("The maximum total size of a PoC's files."),
});

const RunsConfig = z.strictObject({
  iterations: z
    .int()
    .min(1)
    .max(100)
    .default(10)
    .describe('The maximum number of iterations of a run, including the scaffold.'),
  tokens: z
    .int()
    .positive()
    .default(1_000_000)
    .describe('The total of input and output tokens after which a run stops.'),
  seconds: Seconds.default(3600).describe('The running time after which a run stops.'),
  stuckAfter: z
    .int()
    .min(2)
    .default(4)
    .describe(
      'The number of consecutive iterations with the same failures, or with rejected model responses, that stops a run.',
    ),
  planCharacters: z
    .int()
    .positive()
    .max(100_000)
    .default(32_000)
    .describe('The maximum combined length of the goal and the plan.'),
  fileCharacters: z
    .int()
    .positive()
    .default(100_000)
    .describe('The maximum length of file content in a prompt. The model can request the rest.'),
  tools: z
    .array(z.string())
    .default([])
    .describe('The read-only upstream tools that the model may call. `*` matches any text.'),
});

export const config = defineConfig({
  sections: { poc: PocConfig.prefault({}), runs: RunsConfig.prefault({}) },
  limits: {
    iterationSeconds: Seconds.default(ITERATION_TIMEOUT.defaultSeconds).describe(
      'The timeout for one iteration of a PoC, including its dependency install.',
    ),
  },
  access: {
    runsAtOnce: z
      .int()
      .positive()
      .default(2)
      .describe('The maximum number of concurrent PoC runs of one signed-in caller.'),
  },
  accessRule: {
    pocs: OneOrMany.default([]).describe("Other users' PoC projects that these callers may use, by name."),
  },
});
