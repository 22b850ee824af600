import { generateKeyPairSync, randomUUID } from 'node:crypto';
import path from 'node:path';
import {
  createTempDirectory,
  findFreePort,
  getTestExecutable,
  RunningProcess,
  waitUntil,
  writeFiles,
} from '@groundwork/testing';
import { runClient } from './clients';

export interface ApiServer {
  readonly port: number;
  readonly certificate: string;
  /** The path of a kubeconfig with cluster-admin access. */
  readonly kubeconfig: string;
  kubectl(args: readonly string[], input?: string): ReturnType<typeof runClient>;
  stop(): Promise<unknown>;
}

/** A real kube-apiserver and etcd on loopback. It has no nodes, so no pod ever runs. */
export async function startApiServer(): Promise<ApiServer> {
  const token = randomUUID();
  const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  const directory = createTempDirectory({
    'tokens.csv': `${token},admin,admin,system:masters\n`,
    'accounts.key': privateKey.export({ type: 'pkcs1', format: 'pem' }),
  });
  const [port, ...etcdPorts] = await Promise.all([findFreePort(), findFreePort(), findFreePort()]);
  const [clientUrl, peerUrl] = etcdPorts.map((etcdPort) => `http://127.0.0.1:${etcdPort}`);
  const server = `https://127.0.0.1:${port}`;
  const startProcess = (command: string, flags: object): RunningProcess =>
    new RunningProcess(
      getTestExecutable(command),
      Object.entries(flags).map(([flag, value]) => `--${flag}=${String(value)}`),
      { cwd: directory, env: {} },
    );
  const processes = [
    startProcess('etcd', {
      'listen-client-urls': clientUrl,
      'advertise-client-urls': clientUrl,
      'listen-peer-urls': peerUrl,
      'initial-advertise-peer-urls': peerUrl,
      'initial-cluster': `default=${String(peerUrl)}`,
    }),
    startProcess('kube-apiserver', {
      'etcd-servers': clientUrl,
      'bind-address': '127.0.0.1',
      'advertise-address': '127.0.0.1',
      'secure-port': port,
      'endpoint-reconciler-type': 'none',
      'cert-dir': '.',
      'token-auth-file': 'tokens.csv',
      'authorization-mode': 'RBAC',
      'service-account-key-file': 'accounts.key',
      'service-account-signing-key-file': 'accounts.key',
      'service-account-issuer': server,
      'service-cluster-ip-range': '10.96.0.0/24',
    }),
  ];

  const certificate = path.join(directory, 'apiserver.crt');
  writeFiles(directory, {
    kubeconfig: JSON.stringify({
      clusters: [{ name: 'test', cluster: { server, 'certificate-authority': certificate } }],
      users: [{ name: 'test', user: { token } }],
      contexts: [{ name: 'test', context: { cluster: 'test', user: 'test' } }],
      'current-context': 'test',
    }),
  });
  const kubeconfig = path.join(directory, 'kubeconfig');
  const kubectl: ApiServer['kubectl'] = (args, input) =>
    runClient('kubectl-1.34', args, { kubeconfig, input });
  const stop = (): Promise<unknown> => Promise.all(processes.map((child) => child.stop('SIGKILL')));
  await waitUntil(() => kubectl(['get', '--raw', '/readyz'])).catch(async (error: unknown) => {
    await stop();
    throw error;
  });
  return { port, certificate, kubeconfig, kubectl, stop };
}
