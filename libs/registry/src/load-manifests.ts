import type { Service } from '@groundwork/contracts';
import { SERVICES } from './services';

export function loadManifests(): Promise<Service[]> {
  return Array.fromAsync(Object.values(SERVICES), async ({ contract }) => (await contract()).default);
}
