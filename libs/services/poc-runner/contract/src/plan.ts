import * as z from 'zod';

const Lines = z.array(z.string()).default([]);

/** The specification of a proof of concept. */
export const Plan = z.strictObject({
  title: z.string().trim().min(1),
  milestones: Lines,
  architectureNotes: z.string().default(''),
  dependencies: Lines,
  acceptanceCriteria: Lines,
});
export type Plan = z.infer<typeof Plan>;
