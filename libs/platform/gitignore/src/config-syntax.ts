export interface ConfigEntry {
  /** `section.name` or `section.subsection.name`. Only the subsection keeps its case. */
  readonly key: string;
  /** Undefined for a name with no `=`, which means true. */
  readonly value: string | undefined;
}

/** A section header, a name, or the rest of a line: a comment, or text that git rejects. */
const STATEMENT =
  /\s*(?:\[([a-z\d.-]+)(?:[ \t]+"((?:\\.|[^"\\\n])*)")?\]|([a-z][a-z\d-]*)[ \t]*(=)?|[^\n]*)/iy;
const ESCAPES: Readonly<Record<string, string>> = { n: '\n', t: '\t', b: '\b', '\n': '' };
/** One `'key'='value'` or `'key=value'` of GIT_CONFIG_PARAMETERS, which is quoted as for a shell. */
const PARAMETER = /((?:'[^']*'|\\.)+)(?:=((?:'[^']*'|\\.)*))?/g;

/** Parses a git config file. Git stops at an invalid line; skipping it keeps the other lines' rules in force. */
export function parseConfig(source: string): ConfigEntry[] {
  const text = source.replaceAll('\r\n', '\n');
  const entries: ConfigEntry[] = [];
  let prefix = '';
  for (let offset = 0; offset < text.length;) {
    STATEMENT.lastIndex = offset;
    const [statement = '\n', section, subsection, name, equals] = STATEMENT.exec(text) ?? [];
    offset += statement.length;
    if (section !== undefined) {
      prefix = section.toLowerCase();
      if (subsection !== undefined) prefix += `.${subsection.replace(/\\(.)/g, '$1')}`;
    } else if (name !== undefined) {
      const parsed = equals ? parseValue(text, offset) : undefined;
      offset = parsed?.end ?? offset;
      entries.push({ key: `${prefix}.${name.toLowerCase()}`, value: parsed?.value });
    }
  }
  return entries;
}

/** The entries of GIT_CONFIG_COUNT, then those that `git -c` passes to its child processes. */
export function parseEnvironmentConfig(env: NodeJS.ProcessEnv): ConfigEntry[] {
  const entries: ConfigEntry[] = [];
  for (let index = 0; index < Number(env.GIT_CONFIG_COUNT); index++) {
    const key = env[`GIT_CONFIG_KEY_${index}`];
    if (key === undefined) break;
    entries.push({ key, value: env[`GIT_CONFIG_VALUE_${index}`] });
  }
  for (const [, first = '', second] of env.GIT_CONFIG_PARAMETERS?.matchAll(PARAMETER) ?? []) {
    const [key = '', value] =
      second === undefined
        ? unquote(first).split(/=(.*)/s)
        : [unquote(first), second ? unquote(second) : undefined];
    entries.push({ key, value });
  }
  return entries.map(({ key, value }) => ({
    key: key.replace(/^[^.]*|\.[^.]*$/g, (part) => part.toLowerCase()),
    value,
  }));
}

export function isTrue(value: string | undefined): boolean {
  return value === undefined || /^(true|yes|on|[+-]?0*[1-9]\d*[kmg]?)$/i.test(value);
}

function parseValue(text: string, start: number): { value: string; end: number } {
  let value = '';
  let whitespace = '';
  let isQuoted = false;
  let end = start;
  for (; end < text.length && text[end] !== '\n'; end++) {
    const character = text.charAt(end);
    if (!isQuoted && '#;'.includes(character)) break;
    if (!isQuoted && ' \t\r'.includes(character)) {
      if (value !== '') whitespace += character;
      continue;
    }
    value += whitespace;
    whitespace = '';
    if (character === '"') isQuoted = !isQuoted;
    else if (character === '\\') value += ESCAPES[text.charAt(++end)] ?? text.charAt(end);
    else value += character;
  }
  return { value, end };
}

function unquote(quoted: string): string {
  return quoted.replace(/'([^']*)'|\\(.)/g, '$1$2');
}
