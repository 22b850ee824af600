import { parseAllDocuments } from 'yaml';
import { readImageEntrypoint } from './dockerfile';
import type { Container, StringRecord } from './local-containers';

/** The parts of Kubernetes objects that decide how a process starts. */
interface Manifest {
  readonly kind: string;
  readonly metadata: { readonly name: string };
  readonly data?: StringRecord;
  readonly stringData?: StringRecord;
  readonly spec: {
    readonly replicas?: number;
    readonly serviceName?: string;
    readonly selector: StringRecord;
    readonly ports: readonly { port: number }[];
    readonly template: { metadata: { labels: StringRecord }; spec: PodSpec };
  };
}

interface PodSpec {
  readonly containers: readonly [ContainerSpec];
  readonly volumes: readonly {
    name: string;
    configMap?: { name: string };
    secret?: { secretName: string };
  }[];
}

interface ContainerSpec {
  readonly name: string;
  readonly command?: readonly string[];
  readonly args?: readonly string[];
  readonly env: readonly {
    name: string;
    value?: string;
    valueFrom?: { secretKeyRef?: { name: string; key: string } };
  }[];
  readonly envFrom?: readonly { secretRef: { name: string } }[];
  readonly ports?: readonly { name: string; containerPort: number }[];
  readonly volumeMounts: readonly { name: string; mountPath: string }[];
  readonly readinessProbe?: { httpGet: { path: string; port: string } };
}

export function parseManifests(text: string): Manifest[] {
  return parseAllDocuments(text).flatMap((document) => (document.toJS() as Manifest | null) ?? []);
}

/** One container for each Deployment, and one for each member of a StatefulSet, as the kubelet would create them. */
export function listContainers(manifests: readonly Manifest[]): Container[] {
  const filterByKind = (kind: string): Manifest[] => manifests.filter((manifest) => manifest.kind === kind);
  return [
    ...filterByKind('Deployment').map((workload) => toContainer(workload, manifests)),
    ...filterByKind('StatefulSet').flatMap((workload) =>
      Array.from({ length: workload.spec.replicas ?? 1 }, (_, index) =>
        toContainer(workload, manifests, `-${index}`),
      ),
    ),
  ];
}

function toContainer({ metadata, spec }: Manifest, manifests: readonly Manifest[], ordinal = ''): Container {
  const { containers, volumes } = spec.template.spec;
  const [container] = containers;
  const { command = readImageEntrypoint(), args = [], ports = [], volumeMounts, readinessProbe } = container;
  const pod = metadata.name + ordinal;
  const env = resolveEnvironment(container, pod, manifests);
  const services = manifests.filter(
    (manifest) =>
      manifest.kind === 'Service' &&
      Object.entries(manifest.spec.selector).every(
        ([key, value]) => spec.template.metadata.labels[key] === value,
      ),
  );
  const files = volumeMounts.flatMap(({ name, mountPath }) => {
    const { configMap, secret } = volumes.find((volume) => volume.name === name) ?? {};
    const contents = {
      ...(configMap && getData('ConfigMap', configMap.name, manifests)),
      ...(secret && getData('Secret', secret.secretName, manifests)),
    };
    return Object.entries(contents).map(([file, text]) => [`${mountPath}/${file}`, text] as const);
  });
  const probePort = ports.find(({ name }) => name === readinessProbe?.httpGet.port);
  return {
    name: container.name + ordinal,
    command: [...command, ...args].map((word) => expandVariables(word, env)),
    env,
    ports: ports.map(({ containerPort }) => containerPort),
    addresses: services.flatMap(({ metadata: { name }, spec: service }) =>
      service.ports.map(({ port }) => `${name === spec.serviceName ? `${pod}.` : ''}${name}:${port}`),
    ),
    mounts: volumeMounts.map(({ mountPath }) => mountPath),
    files: Object.fromEntries(files),
    readiness: readinessProbe && { path: readinessProbe.httpGet.path, port: probePort?.containerPort ?? 0 },
  };
}

function resolveEnvironment(
  { env, envFrom = [] }: ContainerSpec,
  pod: string,
  manifests: readonly Manifest[],
): StringRecord {
  const variables: Record<string, string> = {};
  for (const { secretRef } of envFrom) Object.assign(variables, getData('Secret', secretRef.name, manifests));
  for (const { name, value, valueFrom } of env) {
    const secret = valueFrom?.secretKeyRef;
    const resolved = secret
      ? getData('Secret', secret.name, manifests)[secret.key]
      : expandVariables(value ?? pod, variables);
    if (resolved === undefined)
      throw new Error(`The variable ${name} of ${pod} refers to a Secret key that does not exist`);
    variables[name] = resolved;
  }
  return variables;
}

function expandVariables(text: string, variables: StringRecord): string {
  return text.replace(/\$\((\w+)\)/g, (reference, name: string) => variables[name] ?? reference);
}

function getData(kind: 'ConfigMap' | 'Secret', name: string, manifests: readonly Manifest[]): StringRecord {
  const source = manifests.find((manifest) => manifest.kind === kind && manifest.metadata.name === name);
  if (!source) throw new Error(`No ${kind} is named "${name}"`);
  const decoded = Object.entries(source.data ?? {}).map(
    ([key, text]) => [key, kind === 'Secret' ? atob(text) : text] as const,
  );
  return { ...Object.fromEntries(decoded), ...source.stringData };
}
