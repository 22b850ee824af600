import type { Environment, InstalledExecutables } from '@groundwork/config';
import type { CapabilityName } from '@groundwork/context-enricher/contract';
import type { ErrorPayload } from '@groundwork/contracts';
import type { Settings } from '../settings';

/** One row of a listing, such as a pod. */
export type ResourceRow = Readonly<Record<string, string>>;

export interface Command {
  /** An absolute path. */
  readonly program: string;
  readonly args: readonly string[];
  /** Added to the allowlisted environment variables. */
  readonly variables: Readonly<Record<string, string>>;
}

/**
 * Everything that a capability may use. It excludes the question, so no word of the question can reach a
 * process.
 */
export interface CapabilityEnvironment {
  readonly project: string | undefined;
  readonly config: Settings['environment'];
  readonly variables: Environment;
  readonly programs: InstalledExecutables;
  run(command: Command): Promise<string>;
}

export interface Probe {
  readonly name: string;
  /** The question words that select this probe. */
  readonly words: readonly string[];
  /** Whether the probe runs when the question selects no probe. */
  readonly overview?: boolean;
}

/** A cluster, engine, inventory or host. It is either readable, or has an error that says why it is not. */
export type Target<P extends Probe = Probe> = { readonly context: string } & (
  | {
      /** The target's endpoint. Results are cached only for a target with an address. */
      readonly address?: string;
      /** The project file that the target is read from. */
      readonly path?: string;
      read(probe: P): Promise<ResourceRow[]>;
    }
  | {
      readonly error: ErrorPayload;
      /** True if the target is valid but the settings do not list it. */
      readonly isUnlisted?: boolean;
    }
);

export interface Capability<P extends Probe = Probe> {
  readonly name: CapabilityName;
  /** Words that name the capability. */
  readonly names: readonly string[];
  /** Words for its resources, which seldom mean anything else. */
  readonly nouns: readonly string[];
  /** Words that are also common in code. They count only in a question about the current state. */
  readonly hints: readonly string[];
  /** Unless the question names this capability, it is queried only if the given capability is missing. */
  readonly fallbackFor?: CapabilityName;
  readonly probes: readonly P[];
  /** Contacts no engine or cluster. Returns no targets if the capability is not on this machine. */
  listTargets(environment: CapabilityEnvironment): Target<P>[] | Promise<Target<P>[]>;
}

type ContextKind = keyof Settings['environment']['contexts'];

export function createUnlistedTarget(kind: ContextKind, context: string, reason: string): Target<never> {
  const suggestion = `To allow the context, list it in config.yaml, adding only the keys that it lacks: environment: { contexts: { ${kind}: [${JSON.stringify(context)}] } }`;
  const message = `The context "${context}" was not queried, because ${reason}.`;
  return { context, error: { code: 'NOT_CONFIGURED', message, suggestion }, isUnlisted: true };
}

export function createMissingTarget(kind: ContextKind, context: string): Target<never> {
  const suggestion = `Create the context, select another, or correct environment.contexts.${kind} in config.yaml.`;
  return {
    context,
    error: { code: 'NOT_CONFIGURED', message: `There is no context "${context}".`, suggestion },
  };
}
