export { followAuthorization } from './auth/browser';
export { FakeEntra } from './auth/fake-entra';
export { OidcIssuer } from './auth/oidc-issuer';
export { encodeJwtPart, SigningKey } from './auth/signing-keys';
export { cleanUpAfterEach } from './clean-up';
export { BIN, CliHarness, getAppBundle, type RunningGateway } from './cli-harness';
export { useFakeTimeouts } from './fake-timeouts';
export { findFreePort } from './free-port';
export { FakeGitHub } from './github/fake-github';
export { runGitSync } from './github/repositories';
export { FakeAzureMcp } from './hosted/fake-azure-mcp';
export { FakeCloudflare } from './hosted/fake-cloudflare';
export { FakeWebProvider } from './hosted/fake-web-provider';
export { FakeWorkIq } from './hosted/fake-work-iq';
export { PackageRegistry } from './hosted/package-registry';
export { ScriptedModel } from './hosted/scripted-model';
export {
  createKubeconfig,
  formatKubectlTable,
  PODS_HEADING,
  StubExecutables,
} from './hosted/stub-executables';
export { isRunning } from './is-running';
export { serveOnLoopback } from './loopback-server';
export { CLIENT_KINDS, connectClient } from './mcp-clients';
export { startNatsCluster } from './nats-cluster';
export { type NatsServer, startNats } from './nats-server';
export { ProcessClock } from './process-clock';
export { RawClient } from './raw-client';
export { type Env, type ProcessOutput, RunningProcess, startTypeScript, WORKSPACE } from './running-process';
export { getStubbedPath } from './stubbed-path';
export { createTempDirectory, writeFiles } from './temp-directory';
export { runInTerminal } from './terminal-user';
export { getTestExecutable } from './test-executable';
export { Context7 } from './upstreams/context7';
export { Latch } from './upstreams/latch';
export { parseRaw } from './upstreams/raw-server';
export { type RawUpstreamKind, startRawUpstream } from './upstreams/raw-upstream';
export {
  getReferenceStdioEntry,
  startReferenceHttpServer,
  startReferenceSseServer,
} from './upstreams/reference-upstreams';
export { HttpUpstream, StdioUpstream } from './upstreams/scripted-upstreams';
export { waitUntil } from './wait-until';
export { copyWorkspace } from './workspace-copy';
