import { getPasswordVariable, listNatsUsers } from './nats-users';
import type { ServiceDeployment } from './service-deployments';
import { nestUnder, toYamlLines } from './yaml-lines';

const SANDBOX_LINES = [
  "# bubblewrap creates namespaces and mounts a new /proc, which Docker's defaults forbid.",
  "security_opt: ['no-new-privileges:true', seccomp=unconfined, apparmor=unconfined, systempaths=unconfined]",
];

export function renderComposePasswords(services: readonly ServiceDeployment[]): string[] {
  return listNatsUsers(services)
    .map(getPasswordVariable)
    .map((variable) => `${variable}: '"\${${variable}:?run deploy/new-secrets.sh .env}"'`);
}

/** The lines refer to the anchors at the top of docker-compose.yml. */
export function renderComposeServices(services: readonly ServiceDeployment[]): string[] {
  return services.flatMap(({ name, variables, repositories, sandbox, compose }) => [
    ...nestUnder(name, [
      '<<: *server',
      `entrypoint: [tini, --, node, /usr/local/lib/node_modules/groundwork-mcp/dist/${name}.cjs]`,
      "command: [--internal-port, '9090']",
      ...(sandbox ? SANDBOX_LINES : []),
      ...toYamlLines(compose),
      ...(repositories ? ['volumes: [/data, /tmp, *config, *project]'] : []),
      ...nestUnder('environment', [
        '<<: *environment',
        `NATS_URL: nats://${name}:\${${getPasswordVariable(name)}}@nats:4222`,
        ...(repositories ? ['GROUNDWORK_PROJECT: /project'] : []),
        ...variables.map((variable) => `${variable}:`),
      ]),
    ]),
    '',
  ]);
}
