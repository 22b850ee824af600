import { ansible } from './capabilities/ansible';
import { docker } from './capabilities/docker';
import { host } from './capabilities/host';
import { kubernetes } from './capabilities/kubernetes';
import { openshift } from './capabilities/openshift';
import { podman } from './capabilities/podman';
import type { Capability } from './capability';

export const CAPABILITIES: readonly Capability[] = [kubernetes, openshift, docker, podman, ansible, host];
