import { Ecosystem } from '@groundwork/context-enricher/contract';

export interface Dependency {
  readonly ecosystem: Ecosystem;
  readonly name: string;
  /** The minimum requested version, as digits and dots. */
  readonly version: string | undefined;
}

const PACKAGE_URLS: Readonly<Record<Ecosystem, (name: string) => string>> = {
  npm: (name) => `https://www.npmjs.com/package/${name}`,
  pypi: (name) => `https://pypi.org/project/${name}/`,
  go: (name) => `https://pkg.go.dev/${name}`,
  cargo: (name) => `https://docs.rs/${name}`,
  maven: (name) => `https://central.sonatype.com/artifact/${name.replace(':', '/')}`,
  nuget: (name) => `https://www.nuget.org/packages/${name}`,
  rubygems: (name) => `https://rubygems.org/gems/${name}`,
};
const REQUIREMENT = /^(@?\w[\w.-]*(?:\/\w[\w.-]*)*(?::[a-z][\w.-]*)?)(?:\[[\w, -]*\])?([\s@=<>~^!;:].*)?$/i;
/** A path, a URL, or a package of the same workspace. */
const NOT_PUBLISHED = /\/|^@(workspace|file|link|portal):/;
/** A word after the name or version may be another package, which must not be silently dropped. */
const ANOTHER_NAME = /^[^;{]*\s(?!v\d)@?[a-z]/i;
/** Excludes the commas inside one requirement, as in `uvicorn[standard,uvloop]>=0.30,<1`. */
const BETWEEN_PACKAGES = /,(?![^[]*\]|[^{]*\})(?=\s*(?:@?\d*-?[a-z_]|,|$))/i;

export function splitList(input: string): string[] {
  return input
    .split(BETWEEN_PACKAGES)
    .map((requirement) => requirement.trim())
    .filter(Boolean);
}

/** Parses a requirement in manifest syntax, such as `express@^5.1` or `pypi:uvicorn[standard]>=0.30`. */
export function parseDependency(input: string, defaultEcosystem: Ecosystem): Dependency | undefined {
  const prefix = Ecosystem.options.find((ecosystem) => input.toLowerCase().startsWith(`${ecosystem}:`));
  const [, name, rest = ''] = REQUIREMENT.exec(prefix ? input.slice(prefix.length + 1) : input) ?? [];
  if (name === undefined || NOT_PUBLISHED.test(rest) || ANOTHER_NAME.test(rest)) return undefined;
  return {
    ecosystem: prefix ?? defaultEcosystem,
    name,
    version: /^[\s@=>~^:v]*(\d+(?:\.\d+)*)/.exec(rest)?.[1],
  };
}

export function getPackageUrl({ ecosystem, name }: Dependency): string {
  return PACKAGE_URLS[ecosystem](name);
}
