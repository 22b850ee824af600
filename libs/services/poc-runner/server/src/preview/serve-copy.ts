import { existsSync, realpathSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { GroundworkError } from '@groundwork/contracts';
import { resolvePackagePath, withTempDirectory } from '@groundwork/files';
import type { TempWorkspace } from '../iteration/sandbox-runner';
import { NODE_FILES } from '../runtimes/node';
import type { Settings } from '../settings';
import { findFreePort, PreviewProxy } from './preview-proxy';

const NOTICE_DELAY_MS = 5000;
const MAX_OUTPUT_LENGTH = 2000;
const SUGGESTION =
  'Make the server listen on the port in the PORT variable, as "vite --port $PORT" or listen(process.env.PORT) does.';

export interface Preview {
  readonly name: string;
  /** 0 selects a free port. */
  readonly port: number;
  /** Stops the preview. */
  readonly signal: AbortSignal;
  readonly onReady: (url: string) => void;
  readonly onOutput: (text: string) => void;
}

/** Runs `startCommand` in the sandbox and proxies to it. Throws when the server ends, or does not listen on PORT. */
export function serveWorkspace(
  workspace: TempWorkspace,
  startCommand: string,
  preview: Preview,
  { enabled, timeoutSeconds }: Settings['sandbox'],
): Promise<never> {
  return withTempDirectory(async (bridgeDirectory) => {
    using cleanup = new DisposableStack();
    const socket = path.join(bridgeDirectory, 's');
    const proxy = cleanup.adopt(new PreviewProxy(socket), (value) => value.close());
    const url = `http://127.0.0.1:${await proxy.listen(preview.port)}`;
    const port = await findFreePort();
    const notListening = `Nothing is listening on PORT (${port})`;
    const startup = { isReady: false, timeout: new AbortController(), output: '' };
    const createError = (reason: string): GroundworkError =>
      new GroundworkError({
        code: 'BUILD_FAILED',
        message: `${notListening}. ${reason}\n${stripVTControlCharacters(startup.output).trim()}`.trim(),
        suggestion: SUGGESTION,
      });

    // A slow start is indistinguishable from a server that never listens, so warn early and keep waiting.
    const timers = [
      setTimeout(
        () => preview.onOutput(`${notListening} yet. Waiting for up to ${timeoutSeconds} s. ${SUGGESTION}`),
        NOTICE_DELAY_MS,
      ),
      setTimeout(
        () =>
          startup.timeout.abort(
            createError(`The server had ${timeoutSeconds} s to start (sandbox.timeoutSeconds).`),
          ),
        timeoutSeconds * 1000,
      ),
    ];
    const clearTimers = (): void => timers.forEach(clearTimeout);
    cleanup.defer(clearTimers);
    void proxy.ready.then(() => {
      clearTimers();
      startup.isReady = true;
      preview.onReady(url);
    });

    const network = enabled && process.platform === 'linux' ? 'isolated' : 'shared';
    linkPackageManagers(bridgeDirectory);
    const { exceeded, exitCode } = await workspace.run({
      command: [
        process.execPath,
        resolvePackagePath('runners', 'preview-bridge.mjs'),
        socket,
        startCommand,
        network,
      ],
      readable: [...NODE_FILES, bridgeDirectory],
      binDirectories: [bridgeDirectory],
      env: {
        ...workspace.toolchain.serverEnv,
        HOST: '127.0.0.1',
        PORT: String(port),
        npm_config_update_notifier: 'false',
      },
      port,
      signal: startup.timeout.signal,
      onOutput(chunk) {
        const text = chunk.toString();
        startup.output = (startup.output + text).slice(-MAX_OUTPUT_LENGTH);
        preview.onOutput(text.replaceAll(`http://127.0.0.1:${port}`, url));
      },
    });
    if (!startup.isReady)
      throw createError(exceeded ?? `The start of ${preview.name} ended with exit code ${String(exitCode)}.`);
    throw new GroundworkError({
      code: 'BUILD_FAILED',
      message: exceeded ?? `The server of ${preview.name} has ended.`,
      suggestion: "Fix the error in the server's output, and start the preview again.",
    });
  });
}

/**
 * Links npm and npx for scripts such as "npm run build", because the sandbox exposes only `node` from Node's
 * bin directory.
 */
function linkPackageManagers(directory: string): void {
  for (const name of ['npm', 'npx']) {
    const executable = path.join(path.dirname(process.execPath), name);
    if (existsSync(executable)) symlinkSync(realpathSync(executable), path.join(directory, name));
  }
}
