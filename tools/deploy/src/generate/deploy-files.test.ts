import { readFileSync } from 'node:fs';
import path from 'node:path';
import { WORKSPACE } from '@groundwork/testing';
import { parse } from 'yaml';
import { renderDeployFiles } from './deploy-files';
import { loadServiceDeployments, parseDeploymentFile } from './service-deployments';

const services = await loadServiceDeployments();

it('has deployment files that match the manifests ("npm run deploy-files" writes them)', async () => {
  const files = Object.entries(await renderDeployFiles(services));
  expect(files).toHaveLength(4);
  for (const [file, expected] of files)
    expect(readFileSync(path.join(WORKSPACE, file), 'utf8')).toBe(expected);
});

it('adds a service to every file, with only what it declares', async () => {
  const declared = parseDeploymentFile('deployment.yaml', 'variables: [NOTES_TOKEN]\nhelm: { replicas: 1 }');
  const files = await renderDeployFiles([
    ...services,
    { name: 'sample-service', calls: ['process-docs'], ...declared },
  ]);

  expect(parse(files['deploy/helm/groundwork/values.yaml']).services['sample-service']).toEqual({
    calls: ['process-docs'],
    replicas: 1,
  });
  const compose = parse(files['docker-compose.yml'], { merge: true }).services;
  expect(compose['sample-service']).toMatchObject({
    security_opt: ['no-new-privileges:true'],
    volumes: compose.operator.volumes,
    environment: { NATS_URL: 'nats://sample-service:${NATS_PASSWORD_SAMPLE_SERVICE}@nats:4222' },
  });
  expect(Object.keys(compose).filter((name) => 'NOTES_TOKEN' in compose[name].environment)).toEqual([
    'sample-service',
  ]);
  expect(compose.nats.environment).toHaveProperty('NATS_PASSWORD_SAMPLE_SERVICE');
  expect(files['deploy/new-secrets.sh']).toMatch(/^users=.* sample-service /m);

  const getUser = (name) =>
    files['deploy/compose/users.conf'].split('user: ').find((user) => user.startsWith(`"${name}"`));
  expect(getUser('sample-service')).toContain('"groundwork.v1.call.process-docs.*"');
  expect(getUser('sample-service')).not.toMatch(/poc-runner|call\.gateway/);
  expect(getUser('process-docs')).toContain('"_INBOX.sample-service.>"');
});

it.each([
  ['sandboxed: true', /Unrecognized key: "sandboxed"/],
  ['variables: [TOKEN=abc]', /at variables\[0\]/],
  ['repositories: some', /at repositories/],
])('rejects the deployment.yaml "%s", and names the file and the key', (text, message) => {
  const parseText = () => parseDeploymentFile('apps/notes/deployment.yaml', text);
  expect(parseText).toThrow('apps/notes/deployment.yaml is invalid');
  expect(parseText).toThrow(message);
});
