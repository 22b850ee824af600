import type { ServiceSettings } from '@groundwork/config';
import type manifest from '@groundwork/process-docs/contract';

export type Settings = ServiceSettings<typeof manifest>;
