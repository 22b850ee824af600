import type { ServiceSettings } from '@groundwork/config';
import type manifest from '@groundwork/context-enricher/contract';

export type Settings = ServiceSettings<typeof manifest>;
