import type { ServiceSettings } from '@groundwork/config';
import type manifest from '@groundwork/github-adapter/contract';

export type Settings = ServiceSettings<typeof manifest>;
