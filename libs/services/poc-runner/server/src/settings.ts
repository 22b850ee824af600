import type { ServiceSettings } from '@groundwork/config';
import type manifest from '@groundwork/poc-runner/contract';

export type Settings = ServiceSettings<typeof manifest>;
