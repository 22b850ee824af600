import { spawn } from 'node:child_process';
import type { Environment } from '@groundwork/config';

/** Best effort: `url` is always printed too, so errors are ignored. */
export function openBrowser(url: string, { BROWSER, WSL_DISTRO_NAME }: Environment): void {
  if (BROWSER === undefined && !process.stderr.isTTY) return;
  const defaultCommand =
    process.platform === 'darwin' ? 'open' : WSL_DISTRO_NAME === undefined ? 'xdg-open' : 'wslview';
  spawn(BROWSER ?? defaultCommand, [url], { stdio: 'ignore', detached: true })
    .on('error', () => undefined)
    .unref();
}
