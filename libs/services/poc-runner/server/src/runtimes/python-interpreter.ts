import { existsSync, realpathSync } from 'node:fs';
import path from 'node:path';
import type { Environment } from '@groundwork/config';
import { tryParseJson } from '@groundwork/json';
import { createProcessEnv, runProcess } from '@groundwork/processes';
import * as z from 'zod';
import { createNotInstalledError } from './installs';

const Interpreter = z.object({
  executable: z.string(),
  version: z.string(),
  prefixes: z.array(z.string()),
  pytestVersion: z.string().nullable(),
});
export type Interpreter = z.infer<typeof Interpreter>;

/** Python detects a virtual environment from the path of its symbolic link, so that link is not resolved. */
const DESCRIBE_SCRIPT = `
import importlib.metadata, json, os, sys
print(json.dumps({
    "executable": os.path.realpath(sys.executable) if sys.prefix == sys.base_prefix else sys.executable,
    "version": sys.version,
    "prefixes": list({sys.prefix, sys.base_prefix, os.path.realpath(sys.base_prefix)}),
    "pytestVersion": next((found.version for found in importlib.metadata.distributions(name="pytest")), None),
}))`;

/**
 * Returns `python3`, or another interpreter if only that one has pytest. Each is run to get its real path,
 * because it may be a shim.
 */
export async function findPython(baseEnv: Environment): Promise<Interpreter> {
  const env = createProcessEnv(baseEnv, /^(HOME|PYENV_\w+)$/);
  const pytestInterpreters = (env.PATH ?? '')
    .split(path.delimiter)
    .map((directory) => path.join(directory, 'pytest'))
    .filter((file) => existsSync(file))
    .map((file) => path.join(path.dirname(realpathSync(file)), 'python3'));
  let fallback: Interpreter | undefined;
  for (const command of ['python3', ...pytestInterpreters]) {
    const result = await runProcess({ command, args: ['-I', '-c', DESCRIBE_SCRIPT], cwd: '/', env }).catch(
      () => undefined,
    );
    const interpreter = Interpreter.safeParse(tryParseJson(String(result?.stdout))).data;
    if (interpreter?.pytestVersion) return interpreter;
    fallback ??= interpreter;
  }
  if (!fallback) throw createNotInstalledError('python3');
  return fallback;
}
