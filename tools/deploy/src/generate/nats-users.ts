import { readFileSync } from 'node:fs';
import path from 'node:path';
import { WORKSPACE } from '@groundwork/testing';
import { parse } from 'yaml';
import type { ServiceDeployment } from './service-deployments';

type Role = 'responder' | 'gateway' | 'service' | 'calls' | 'repliesTo' | 'store' | 'operator';
type Action = 'publish' | 'subscribe';
type Grant = readonly [role: Role, argument: string];

const ROLES = parse(
  readFileSync(path.join(WORKSPACE, 'deploy/helm/groundwork/nats-roles.yaml'), 'utf8'),
) as Record<Role, Partial<Record<Action, string[]>>>;

export function listNatsUsers(services: readonly ServiceDeployment[]): string[] {
  return ['gateway', ...services.map(({ name }) => name), 'operator'];
}

export function getPasswordVariable(user: string): string {
  return `NATS_PASSWORD_${user.toUpperCase().replaceAll('-', '_')}`;
}

/** Renders the same text as the chart's _nats-users.tpl, so that adding a service does not require Helm. */
export function renderNatsUsers(services: readonly ServiceDeployment[]): string {
  // Helm iterates over a map in key order.
  const sortedServices = services.toSorted((a, b) => (a.name < b.name ? -1 : 1));
  const users = [
    renderUser('gateway', [
      ['responder', 'gateway'],
      ['gateway', ''],
      ['store', 'sign-in'],
    ]),
    ...sortedServices.map((service) => renderUser(service.name, listGrants(service, sortedServices))),
    renderUser('operator', [['operator', '']]),
  ];
  return `# One user for each process, limited to its own subjects, inboxes and buckets. Generated from the chart's nats-roles.yaml.
authorization {
  users: [
${users.join('\n')}
  ]
}
`;
}

function listGrants({ name, calls }: ServiceDeployment, services: readonly ServiceDeployment[]): Grant[] {
  const callers = services.filter((service) => service.calls.includes(name));
  return [
    ['responder', name],
    ['service', name],
    ...calls.map((callee): Grant => ['calls', callee]),
    ...callers.map((caller): Grant => ['repliesTo', caller.name]),
    ['store', name],
  ];
}

function renderUser(user: string, grants: readonly Grant[]): string {
  const renderSubjects = (action: Action): string => {
    const subjects = grants.flatMap(([role, argument]) =>
      (ROLES[role][action] ?? []).map((subject) => subject.replaceAll('{name}', argument)),
    );
    return Array.from(new Set(subjects), (subject) => `          "${subject}"`).join('\n');
  };
  return `    {
      user: "${user}"
      password: $${getPasswordVariable(user)}
      permissions {
        publish: [
${renderSubjects('publish')}
        ]
        subscribe: [
${renderSubjects('subscribe')}
        ]
      }
    }`;
}
