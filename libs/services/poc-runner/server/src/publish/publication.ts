import * as z from 'zod';

export const CreatedRepository = z.object({
  owner: z.string(),
  repo: z.string(),
  /** Unset when the token's user owns it. */
  organization: z.string().optional(),
  url: z.string(),
  private: z.boolean(),
});
export type CreatedRepository = z.infer<typeof CreatedRepository>;

/** The publishing state in a project's record. No URL in it contains a credential. */
export const Publication = z.object({
  /** The target of the next push: the URL of an entry in `created`, or of a git remote. */
  url: z.string(),
  /** The remote branch that was last pushed to. */
  branch: z.string(),
  /**
   * Maps each local branch's full ref name to its remote branch. If unset, the default branch maps to
   * `branch`.
   */
  remoteBranches: z.record(z.string(), z.string()).optional(),
  /** The project commit that was last pushed to `url`. Its history is not scanned for secrets again. */
  pushed: z.string().optional(),
  created: z.array(CreatedRepository),
  /** The commits that every push omits. */
  skipped: z.array(z.string()),
});
export type Publication = z.infer<typeof Publication>;
