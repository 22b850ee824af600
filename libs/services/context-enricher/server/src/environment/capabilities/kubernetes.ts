import type { Capability } from '../capability';
import { type ClusterProbe, listClusterTargets } from '../clusters';

export const kubernetes: Capability<ClusterProbe> = {
  name: 'kubernetes',
  names: ['kubernetes', 'k8s', 'kubectl', 'kube'],
  nouns: ['cluster', 'clusters', 'pod', 'pods', 'statefulsets', 'ingresses'],
  hints: [
    'deployment',
    'deployments',
    'deployed',
    'replicas',
    'services',
    'nodes',
    'namespace',
    'namespaces',
    'ingress',
  ],
  probes: [
    {
      name: 'pods',
      words: ['pod', 'pods'],
      overview: true,
      columns: ['READY', 'STATUS', 'RESTARTS', 'AGE', 'NODE'],
    },
    {
      name: 'deployments',
      words: ['deployment', 'deployments', 'replicas', 'image', 'images', 'version'],
      overview: true,
      columns: ['READY', 'UP-TO-DATE', 'AGE', 'IMAGES'],
    },
    { name: 'statefulsets', words: ['statefulset', 'statefulsets'], columns: ['READY', 'AGE', 'IMAGES'] },
    {
      name: 'services',
      words: ['service', 'services', 'port', 'ports'],
      columns: ['TYPE', 'CLUSTER-IP', 'EXTERNAL-IP', 'PORT(S)'],
    },
    { name: 'ingresses', words: ['ingress', 'ingresses'], columns: ['CLASS', 'HOSTS', 'ADDRESS', 'PORTS'] },
    {
      name: 'nodes',
      words: ['node', 'nodes', 'version'],
      clusterWide: true,
      columns: ['STATUS', 'ROLES', 'AGE', 'VERSION', 'OS-IMAGE'],
    },
    { name: 'namespaces', words: ['namespaces'], clusterWide: true, columns: ['STATUS', 'AGE'] },
  ],
  listTargets: (environment) => listClusterTargets('kubectl', environment),
};
