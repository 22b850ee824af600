import type { Capability } from '../capability';
import { type ClusterProbe, listClusterTargets } from '../clusters';
import { kubernetes } from './kubernetes';

export const openshift: Capability<ClusterProbe> = {
  name: 'openshift',
  names: ['openshift', 'oc', 'ocp', 'okd', 'deploymentconfigs', 'imagestreams'],
  nouns: kubernetes.nouns,
  hints: kubernetes.hints,
  fallbackFor: 'kubernetes',
  probes: [
    ...kubernetes.probes,
    {
      name: 'routes',
      words: ['route', 'routes'],
      overview: true,
      columns: ['HOST/PORT', 'PATH', 'SERVICES', 'PORT', 'TERMINATION'],
    },
    {
      name: 'deploymentconfigs',
      words: ['deploymentconfig', 'deploymentconfigs'],
      columns: ['REVISION', 'DESIRED', 'CURRENT'],
    },
    { name: 'imagestreams', words: ['imagestream', 'imagestreams'], columns: ['IMAGE REPOSITORY', 'TAGS'] },
    { name: 'builds', words: ['build', 'builds'], columns: ['TYPE', 'STATUS', 'STARTED', 'DURATION'] },
    { name: 'projects', words: ['projects'], clusterWide: true, columns: ['STATUS'] },
  ],
  listTargets: (environment) => listClusterTargets('oc', environment),
};
