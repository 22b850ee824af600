import type * as z from 'zod';

/** The project, the environment and the path functions that a service's `resolve` may use. */
export interface ConfigContext {
  /** The real path of the default project, if there is one. */
  readonly project: string | undefined;
  /** Returns the parsed value of an environment variable, or `undefined` if it is unset. Throws NOT_CONFIGURED. */
  readVariable<T>(name: string, schema: z.ZodType<T>): T | undefined;
  /** Returns the absolute paths in a variable that has the format of PATH, or `undefined` if it is unset. */
  readPathList(name: string): string[] | undefined;
  resolvePath(base: string, target: string): string;
  isWithin(directory: string, target: string): boolean;
}

type RuleShape = Readonly<Record<string, z.ZodType<string[]>>>;

/** The keys that a service adds to config.yaml. Each needs a default, because the file is optional. */
export interface ServiceConfig<
  Sections extends z.ZodRawShape = z.ZodRawShape,
  Resolved extends object = object,
  Limits extends z.ZodRawShape = z.ZodRawShape,
  Access extends z.ZodRawShape = z.ZodRawShape,
  Rule extends RuleShape = RuleShape,
> {
  /** Top-level sections, by key. */
  readonly sections: Sections;
  /** Keys under `limits`. */
  readonly limits?: Limits;
  /** Keys under `access`. */
  readonly access?: Access;
  /** Keys of each access rule. Each is a list of patterns, which `Permissions.shares` matches. */
  readonly accessRule?: Rule;
  /** The project roots that `sections` name. The nearest one above the working directory is the default project. */
  listProjectRoots?(sections: z.output<z.ZodObject<Sections>>): string[];
  /** Applies environment variables. Each returned property is added to the settings, or replaces a section. */
  resolve?(sections: z.output<z.ZodObject<Sections>>, context: ConfigContext): Resolved;
}

/** The shape of a group to which a service adds no keys. */
// eslint-disable-next-line @typescript-eslint/no-generated-empty-object-type -- An empty shape is intended.
type NoKeys = Record<never, never>;

export type EmptyConfig = ServiceConfig<NoKeys, object, NoKeys, NoKeys, NoKeys>;

export function defineConfig<
  Sections extends z.ZodRawShape,
  Resolved extends object = object,
  Limits extends z.ZodRawShape = NoKeys,
  Access extends z.ZodRawShape = NoKeys,
  Rule extends RuleShape = NoKeys,
>(
  config: ServiceConfig<Sections, Resolved, Limits, Access, Rule>,
): ServiceConfig<Sections, Resolved, Limits, Access, Rule> {
  return config;
}
