import type { ServiceDeployment } from './service-deployments';
import { nestUnder, toYamlLines } from './yaml-lines';

const SANDBOX_LINES = [
  "# bubblewrap creates namespaces, which the runtime's default profiles forbid, and mounts a new /proc, which a masked",
  '# /proc prevents. Kubernetes unmasks /proc only for a pod with a user namespace.',
  'hostUsers: false',
  ...nestUnder('securityContext', [
    'procMount: Unmasked',
    'seccompProfile: { type: Unconfined }',
    'appArmorProfile: { type: Unconfined }',
  ]),
];

/** The entries of `services` in the chart's values.yaml. */
export function renderChartServices(services: readonly ServiceDeployment[]): string[] {
  return services.flatMap(({ name, calls, repositories, clusterAccess, sandbox, helm }) =>
    nestUnder(name, [
      ...toYamlLines({ calls: calls.length > 0 ? calls : undefined, repositories, clusterAccess, ...helm }),
      ...(sandbox ? SANDBOX_LINES : []),
    ]),
  );
}
