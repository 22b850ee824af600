export type { CliRegistry } from './cli-registry';
export { createProgram } from './program';
export { runCli } from './run-cli';
