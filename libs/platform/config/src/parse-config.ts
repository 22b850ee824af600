import { GroundworkError } from '@groundwork/contracts';
import { resolvePackagePath } from '@groundwork/files';
import { formatZodIssue } from '@groundwork/text';
import { type Document, isMap, isNode, isScalar, LineCounter, parseDocument } from 'yaml';
import { CONFIG_VERSION, type ConfigFile } from './config-schema';
import { type ConfigScope, createConfigSchema } from './create-config-schema';

const MAX_REPORTED_ISSUES = 10;
/** Text copied from a web page often contains this invisible character. */
const NO_BREAK_SPACE = '\u00a0';

interface ConfigIssue {
  readonly offset: number;
  readonly cause: string;
}

export function parseConfig(text: string, file: string, scope: ConfigScope): ConfigFile {
  const lineCounter = new LineCounter();
  const document = parseYamlDocument(text, lineCounter);
  const createConfigError = (issues: ConfigIssue[], suggestion: string): GroundworkError =>
    new GroundworkError({
      code: 'NOT_CONFIGURED',
      message: issues
        .sort((one, other) => one.offset - other.offset)
        .map(({ offset, cause }) => `${file}:${lineCounter.linePos(offset).line}: ${cause}`)
        .join('\n'),
      suggestion: text.includes(NO_BREAK_SPACE)
        ? `Line ${lineCounter.linePos(text.indexOf(NO_BREAK_SPACE)).line} has a no-break space, which is not a space to YAML. ${suggestion}`
        : suggestion,
    });

  const [syntax] = document.errors;
  if (syntax) {
    const issue = { offset: syntax.pos[0], cause: syntax.message };
    throw createConfigError([issue], 'Correct the YAML on that line, and save the file as UTF-8.');
  }

  const version = document.get('version');
  if (typeof version === 'number' && version > CONFIG_VERSION) {
    const cause = `this is format version ${version}, and this Groundwork reads up to ${CONFIG_VERSION}.`;
    throw createConfigError([{ offset: findOffset(document, ['version']), cause }], 'Upgrade Groundwork.');
  }

  // A key with nothing under it, as when its entries are commented out, means "not set".
  const values: unknown = document.toJS({ reviver: (_key, value) => value ?? undefined });
  const parsed = createConfigSchema(scope).safeParse(values ?? {}, { jitless: true, error: formatZodIssue });
  if (parsed.success) return parsed.data;

  const issues = parsed.error.issues.slice(0, MAX_REPORTED_ISSUES).map((issue) => ({
    offset: findOffset(document, [
      ...issue.path,
      ...(issue.code === 'unrecognized_keys' ? issue.keys.slice(0, 1) : []),
    ]),
    cause: issue.path.length > 0 ? `${issue.path.join('.')}: ${issue.message}` : issue.message,
  }));
  throw createConfigError(
    issues,
    `Correct or remove the setting; ${resolvePackagePath('docs', 'settings.md')} lists them all.`,
  );
}

/** The YAML library does not treat a lone CR as a line ending, so a comment would consume the rest of the file. */
export function parseYamlDocument(text: string, lineCounter?: LineCounter): Document {
  return parseDocument(text.replace(/\r(?!\n)/g, '\n'), { lineCounter, prettyErrors: false, merge: true });
}

function findOffset(document: Document, path: PropertyKey[]): number {
  const parent = document.getIn(path.slice(0, -1), true);
  const node = isMap(parent)
    ? parent.items.find(({ key }) => isScalar(key) && key.value === path.at(-1))?.key
    : document.getIn(path, true);
  return isNode(node) ? (node.range?.[0] ?? 0) : 0;
}
