import path from 'node:path';
import { GroundworkError } from '@groundwork/contracts';
import { readTextFile } from '@groundwork/files';
import * as z from 'zod';
import { isOnThisMachine } from '../external/addresses';
import type { CapabilityEnvironment } from './capability';
import { parseYaml } from './parse-yaml';

const Text = z.coerce.string().nullish();
const Plugin = z.object({}).nullish();
const Entry = z.object({ name: z.coerce.string() });

/** The schema strips credentials. */
const Kubeconfig = z.object({
  'current-context': Text,
  contexts: z
    .array(Entry.extend({ context: z.object({ cluster: Text, user: Text, namespace: Text }) }))
    .default([]),
  clusters: z.array(Entry.extend({ cluster: z.object({ server: Text, 'proxy-url': Text }) })).default([]),
  users: z
    .array(Entry.extend({ user: z.object({ exec: Plugin, 'auth-provider': Plugin }).nullish() }))
    .default([]),
});
type Kubeconfig = z.output<typeof Kubeconfig>;

interface KubeContext {
  readonly server: string;
  readonly namespace: string | undefined;
  /** The reason why the settings must list this context, if they must. */
  readonly consentReason: string | undefined;
}

export interface KubeContexts {
  readonly files: readonly string[];
  readonly current: string | undefined;
  find(name: string): KubeContext | undefined;
}

/**
 * Merges the files as kubectl does: the first value wins. Files in the checkout are ignored, because they
 * could run any program.
 */
export async function readKubeContexts({
  variables,
  programs,
}: CapabilityEnvironment): Promise<KubeContexts> {
  const listed = variables.KUBECONFIG?.split(path.delimiter) ?? [
    path.join(variables.HOME ?? '', '.kube/config'),
  ];
  const files = listed.filter((file) => programs.isOutside(file));
  const configs = await Promise.all(files.map(readKubeconfig));
  return {
    files,
    current: configs.map((config) => config['current-context']).find(Boolean) ?? undefined,
    find(contextName) {
      const context = configs
        .flatMap(({ contexts }) => contexts)
        .find(({ name }) => name === contextName)?.context;
      if (!context) return undefined;
      const cluster = configs
        .flatMap(({ clusters }) => clusters)
        .find(({ name }) => name === context.cluster)?.cluster;
      const user = configs.flatMap(({ users }) => users).find(({ name }) => name === context.user)?.user;
      const server = cluster?.server ?? '';
      const reasons = [
        !isOnThisMachine(server) && 'its cluster is not on this machine',
        cluster?.['proxy-url'] && 'it goes through a proxy',
        (user?.exec ?? user?.['auth-provider']) && 'it signs in with a plugin',
      ];
      const consentReason = reasons.filter((reason) => typeof reason === 'string').find(Boolean);
      return { server, namespace: context.namespace ?? undefined, consentReason };
    },
  };
}

/** Caches parsed files, because parsing the certificates of many clusters is far slower than reading them. */
const kubeconfigCache = new Map<string, { text: string; config: Promise<Kubeconfig> }>();

function readKubeconfig(file: string): Promise<Kubeconfig> {
  const text = readTextFile(file);
  const cached = kubeconfigCache.get(file);
  const config = cached?.text === text ? cached.config : parseKubeconfig(text, file);
  kubeconfigCache.set(file, { text, config });
  return config;
}

async function parseKubeconfig(text: string, file: string): Promise<Kubeconfig> {
  const keys = Object.entries((await parseYaml(text, file)) ?? {});
  // kubectl writes an empty list as null.
  const parsed = Kubeconfig.safeParse(Object.fromEntries(keys.filter(([, value]) => value !== null)));
  if (parsed.success) return parsed.data;
  throw new GroundworkError({
    code: 'NOT_CONFIGURED',
    message: `${file} is not a kubeconfig.`,
    suggestion: 'Correct the file, or KUBECONFIG.',
  });
}
