import path from 'node:path';
import { AZURE_AUTH_VARIABLES, filterEnv } from '@groundwork/processes';
import {
  type CapabilityEnvironment,
  createMissingTarget,
  createUnlistedTarget,
  type Probe,
  type ResourceRow,
  type Target,
} from './capability';
import { readKubeContexts } from './kubeconfig';

/** The probe's `name` is the resource kind. */
export interface ClusterProbe extends Probe {
  /** The columns of `get --output=wide` to return. */
  readonly columns: readonly string[];
  readonly clusterWide?: boolean;
}

/** The variables that the authentication plugins of cloud providers read. */
const CLOUD_AUTH_ENV = /^(AWS|AAD|GOOGLE_APPLICATION|CLOUDSDK|OCI_CLI|TELEPORT)_/;

/** Returns the current context and the contexts that the settings list. */
export async function listClusterTargets(
  client: string,
  environment: CapabilityEnvironment,
): Promise<Target<ClusterProbe>[]> {
  const program = environment.programs.find(client);
  if (!program) return [];
  const kube = await readKubeContexts(environment);
  const allowedContexts = environment.config.contexts.kubernetes;
  return [...new Set([...(kube.current ? [kube.current] : []), ...allowedContexts])].map((context) => {
    const found = kube.find(context);
    if (!found) return createMissingTarget('kubernetes', context);
    const { server, namespace, consentReason } = found;
    if (consentReason && !allowedContexts.includes(context))
      return createUnlistedTarget('kubernetes', context, consentReason);
    const variables = {
      ...(consentReason && filterEnv(environment.variables, CLOUD_AUTH_ENV, AZURE_AUTH_VARIABLES)),
      KUBECONFIG: kube.files.join(path.delimiter),
    };
    const scope = namespace ? `--namespace=${namespace}` : '--all-namespaces';
    return {
      context,
      address: `${server} ${scope}`,
      async read({ name, columns, clusterWide }: ClusterProbe) {
        // The server renders this table, so specs and their environment values never leave the cluster.
        const args = [`--context=${context}`, 'get', name, '--output=wide', ...(clusterWide ? [] : [scope])];
        const resources = parseTable(await environment.run({ program, args, variables }), [
          'NAMESPACE',
          'NAME',
          ...columns,
        ]);
        return namespace && !clusterWide
          ? resources.map((resource) => ({ namespace, ...resource }))
          : resources;
      },
    };
  });
}

/** Cells may be empty or contain spaces, so rows are split at the offsets of the headings. */
function parseTable(table: string, selectedHeadings: readonly string[]): ResourceRow[] {
  const [head = '', ...rows] = table.split(/\r?\n/).filter((line) => line.trim());
  const columns = [...head.matchAll(/\S+(?: \S+)*/g)]
    .map(({ 0: heading, index }, position, all) => ({ heading, start: index, end: all[position + 1]?.index }))
    .filter(({ heading }) => selectedHeadings.includes(heading))
    .map((column) => ({ ...column, key: column.heading.toLowerCase().replace('(s)', 's') }));
  return rows.map((row) => {
    const resource: Record<string, string> = {};
    for (const { key, start, end } of columns) {
      const cell = row.slice(start, end).trim();
      if (cell && cell !== '<none>') resource[key] = cell;
    }
    return resource;
  });
}
