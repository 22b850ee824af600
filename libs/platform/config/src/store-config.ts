import * as z from 'zod';

export const StoreConfig = z.strictObject({
  replicas: z
    .int()
    .min(1)
    .max(5)
    .optional()
    .describe('How many NATS servers hold a new bucket: 3 on a cluster and 1 on a single server by default.'),
  leaseSeconds: z
    .number()
    .positive()
    .max(3600)
    .default(15)
    .describe('The duration of a job lease, after which another process may acquire the job.'),
  recordBytes: z
    .int()
    .positive()
    .default(1_000_000)
    .describe(
      "The maximum size of a stored record, as JSON. On NATS it must be below the server's `max_payload`.",
    ),
  blobBytes: z
    .int()
    .positive()
    .default(256_000_000)
    .describe("The maximum size of a stored blob, such as a project's history."),
});
