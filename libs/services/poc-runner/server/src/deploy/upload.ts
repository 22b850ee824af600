import path from 'node:path';
import { GroundworkError } from '@groundwork/contracts';
import type { File, Files } from '@groundwork/git';
import { tryParseJson } from '@groundwork/json';
import * as z from 'zod';
import { isInsideProject } from '../files/project-path';
import { createBuildError } from './build-errors';

/** The files and config that Wrangler deploys unchanged. Only Groundwork writes `config`. */
export interface Upload {
  readonly files: Files;
  readonly config: Readonly<Record<string, unknown>>;
}

const Metadata = z.object({ main_module: z.string().optional(), body_part: z.string().optional() });

const MODULE_TYPES: Readonly<Record<string, string>> = {
  'application/javascript+module': 'ESModule',
  'application/javascript': 'CommonJS',
  'application/wasm': 'CompiledWasm',
  'application/octet-stream': 'Data',
  'text/plain': 'Text',
};

/** Outside the sandbox, Wrangler's esbuild would read these files and follow the paths in them. */
const BUILD_CONFIG_PATTERN = /(^|\/)([jt]sconfig\.json|package\.json|\.pnp\..*)$/i;

/**
 * Parses and validates `form`, the multipart request body of a dry run, which the project's build may have
 * modified.
 */
export async function extractModules(form: Buffer): Promise<Upload> {
  const boundary = form.toString('latin1', 2, form.indexOf('\r\n'));
  const parts = await Promise.resolve()
    .then(
      () => new Response(form, { headers: { 'content-type': `multipart/form-data; boundary=${boundary}` } }),
    )
    // eslint-disable-next-line @typescript-eslint/no-deprecated -- Only because it buffers, and this is in memory already.
    .then((response) => response.formData())
    .catch(() => new FormData());
  const metadataField = parts.get('metadata');
  const metadata = Metadata.safeParse(
    typeof metadataField === 'string' ? tryParseJson(metadataField) : undefined,
  ).data;
  if (!metadata) throw createBuildError([], 'Wrangler produced no bundle.');
  const main = metadata.main_module ?? metadata.body_part;
  if (main === undefined) return { files: new Map(), config: {} };

  const files = new Map<string, File>();
  const rules = [];
  for (const [rawName, part] of parts) {
    if (typeof part === 'string' || part.type === 'application/source-map') continue;
    const name = path.posix.normalize(rawName);
    const type = MODULE_TYPES[part.type];
    if (type === undefined || !isInsideProject(name) || BUILD_CONFIG_PATTERN.test(name))
      throw createUnsupportedModuleError(rawName);
    files.set(`worker/${name}`, { kind: 'plain', content: Buffer.from(await part.arrayBuffer()) });
    rules.push({ type, globs: [name], fallthrough: true });
  }
  const entry = `worker/${path.posix.normalize(main)}`;
  if (!files.has(entry) || !/\.[cm]?js$/.test(entry)) throw createUnsupportedModuleError(main);
  return { files, config: { main: entry, no_bundle: true, base_dir: 'worker', rules } };
}

function createUnsupportedModuleError(module: string): GroundworkError {
  return new GroundworkError({
    code: 'FORBIDDEN',
    message: `The bundle has a module that Groundwork does not upload: ${JSON.stringify(module.slice(0, 200))}.`,
    suggestion: 'Use JavaScript, TypeScript, WebAssembly, text and data modules inside the project.',
  });
}
