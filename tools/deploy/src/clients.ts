import path from 'node:path';
import {
  createTempDirectory,
  getStubbedPath,
  getTestExecutable,
  RunningProcess,
  WORKSPACE,
} from '@groundwork/testing';

const CHART = path.join(WORKSPACE, 'deploy/helm/groundwork');

/** Runs helm, kubectl or docker-compose isolated from the user's clusters and Docker engine. Throws on a non-zero exit. */
export async function runClient(
  command: string,
  args: readonly string[],
  { kubeconfig, input }: { kubeconfig?: string; input?: string } = {},
): Promise<{ stdout: string; stderr: string }> {
  const home = createTempDirectory();
  const env = {
    PATH: getStubbedPath(),
    HOME: home,
    KUBECONFIG: kubeconfig ?? path.join(home, 'no-cluster'),
    DOCKER_HOST: `unix://${home}/no-engine`,
  };
  const child = new RunningProcess(getTestExecutable(command), args, { cwd: WORKSPACE, env });
  child.child.stdin.end(input);
  return child.succeeded();
}

/** Runs `helm template` or `helm upgrade` for the release "groundwork". */
export async function runHelm(
  action: readonly string[],
  values: object,
  kubeconfig?: string,
): Promise<string> {
  const input = JSON.stringify({ image: { repository: 'registry.example.com/groundwork' }, ...values });
  const args = [...action, 'groundwork', CHART, '--values', '-'];
  return (await runClient('helm', args, { kubeconfig, input })).stdout;
}

/** Runs deploy/new-secrets.sh, and returns the path of the file that it wrote. */
export async function createSecretsFile(): Promise<string> {
  const file = path.join(createTempDirectory(), '.env');
  await runClient('sh', ['deploy/new-secrets.sh', file]);
  return file;
}
