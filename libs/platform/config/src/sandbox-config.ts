import { Seconds } from '@groundwork/contracts';
import * as z from 'zod';

const MB = 1_000_000;

export const SandboxConfig = z.strictObject({
  enabled: z
    .boolean()
    .default(true)
    .describe('`false` runs generated code with your permissions, for a machine that has no sandbox.'),
  timeoutSeconds: Seconds.default(60).describe('The timeout for a test run.'),
  memoryBytes: z
    .int()
    .positive()
    .default(2000 * MB)
    .describe('The maximum total memory of the sandboxed processes.'),
  outputBytes: z
    .int()
    .positive()
    .default(64 * MB)
    .describe('The maximum size of their output.'),
  fileBytes: z
    .int()
    .positive()
    .default(1000 * MB)
    .describe('The maximum size of a file that they write.'),
  diskBytes: z
    .int()
    .positive()
    .default(2000 * MB)
    .describe('The maximum disk usage, including the copy of the project.'),
  processes: z.int().positive().default(256).describe('The maximum number of concurrent processes.'),
});
