import { GroundworkError } from '@groundwork/contracts';
import type { Files } from '@groundwork/git';
import { parse as parseJsonc, type ParseError, printParseErrorCode } from 'jsonc-parser';
import { parse as parseToml, TomlError } from 'smol-toml';
import * as z from 'zod';
import { createBuildError } from './build-errors';

/** In Wrangler's lookup order. */
const CONFIG_FILES = ['wrangler.json', 'wrangler.jsonc', 'wrangler.toml'];

/** These keys affect only bundling or local development. */
const BUILD_ONLY_KEYS = [
  ...['$schema', 'name', 'env', 'dev', 'send_metrics', 'upload_source_maps'],
  ...['main', 'build', 'no_bundle', 'minify', 'keep_names', 'define', 'alias', 'tsconfig', 'rules'],
  ...['jsx_factory', 'jsx_fragment', 'base_dir', 'find_additional_modules', 'preserve_file_names'],
];

/**
 * These keys affect only the Worker. Any other key could refer to a local file or to another resource in the
 * account.
 */
const UPLOADED_KEYS = [
  ...['compatibility_date', 'compatibility_flags', 'vars', 'triggers', 'assets'],
  ...['observability', 'limits', 'placement', 'version_metadata', 'keep_vars', 'preview_urls'],
];

const Config = z.record(z.string(), z.unknown());

export interface WorkerConfig {
  readonly file: string;
  /** The settings that are uploaded with the bundle. Wrangler validates their values during bundling. */
  readonly uploaded: Readonly<Record<string, unknown>>;
}

export function readWorkerConfig(files: Files): WorkerConfig {
  const file = CONFIG_FILES.find((name) => files.has(name));
  if (file === undefined) throw createNotAWorkerError(files);
  const text = new TextDecoder().decode(files.get(file)?.content);
  const config = Config.safeParse(
    file.endsWith('.toml') ? parseTomlConfig(text, file) : parseJsonConfig(text, file),
  ).data;
  if (!config) throw createBuildError([{ file, line: 1, message: 'The top-level value must be an object.' }]);

  const entries = Object.entries(config);
  const unsupportedKeys = entries
    .filter(([key, value]) => !(key === 'workers_dev' && value === true))
    .map(([key]) => key)
    .filter((key) => !UPLOADED_KEYS.includes(key) && !BUILD_ONLY_KEYS.includes(key));
  if (unsupportedKeys.length > 0) {
    throw new GroundworkError({
      code: 'FORBIDDEN',
      message: `${file} sets ${unsupportedKeys.join(', ').slice(0, 500)}. Groundwork deploys only a Worker on workers.dev that uses nothing else in the account.`,
      suggestion:
        'Remove these keys. Alternatively, a user can review the project and run "wrangler deploy" in its directory.',
    });
  }
  return { file, uploaded: Object.fromEntries(entries.filter(([key]) => UPLOADED_KEYS.includes(key))) };
}

function parseJsonConfig(text: string, file: string): unknown {
  const errors: ParseError[] = [];
  const value: unknown = parseJsonc(text, errors, { allowTrailingComma: true });
  const [firstError] = errors;
  if (!firstError) return value;
  const line = text.slice(0, firstError.offset).split('\n').length;
  throw createBuildError([
    { file, line, message: `The file is not valid JSON (${printParseErrorCode(firstError.error)}).` },
  ]);
}

function parseTomlConfig(text: string, file: string): unknown {
  try {
    return parseToml(text);
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    throw createBuildError([{ file, line: error.line, message: 'The file is not valid TOML.' }]);
  }
}

function createNotAWorkerError(files: Files): GroundworkError {
  return new GroundworkError({
    code: 'VALIDATION_ERROR',
    message: 'Only a Cloudflare Worker can be deployed from here, and this project has no wrangler.json.',
    suggestion: files.has('Dockerfile')
      ? 'The project has a Dockerfile: run "docker build ." in its directory, and deploy the image to any container host.'
      : 'Add wrangler.json, or start from the cloudflare-worker template. The other templates include a Dockerfile.',
  });
}
