import path from 'node:path';

/** The paths and the port that a sandboxed process may access. Every path is absolute. */
export interface SandboxPolicy {
  /** The working directory. */
  readonly directory: string;
  /** The directory for HOME and TMPDIR. */
  readonly tempDirectory: string;
  /** Read-only paths inside `directory`. */
  readonly locked: readonly string[];
  readonly readable: readonly string[];
  /** Paths that are hidden even if they are inside a readable system directory. */
  readonly hidden: readonly string[];
  /** The loopback port that the process may listen on. */
  readonly port?: number;
}

/** Enforces a SandboxPolicy on one operating system. */
export interface SandboxBackend {
  readonly name: string;
  readonly installHint: string;
  /** Returns the wrapper executable and its arguments. The caller appends the command. */
  wrap(policy: SandboxPolicy): [string, ...string[]];
}

/**
 * Lists the ancestors of locked paths, outermost first. They must not be renamed, or `test/` could be moved
 * with its locked files.
 */
export function listLockedAncestors({ locked, directory }: SandboxPolicy): string[] {
  const directories = new Set<string>();
  for (const file of locked)
    for (
      let ancestor = path.dirname(file);
      ancestor.length > directory.length;
      ancestor = path.dirname(ancestor)
    )
      directories.add(ancestor);
  return [...directories].sort();
}
