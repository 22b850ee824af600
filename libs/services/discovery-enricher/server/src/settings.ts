import type { ServiceSettings } from '@groundwork/config';
import type manifest from '@groundwork/discovery-enricher/contract';

export type Settings = ServiceSettings<typeof manifest>;
