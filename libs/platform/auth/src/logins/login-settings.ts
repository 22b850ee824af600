import type { Settings } from '@groundwork/config';

export type LoginSettings = Pick<Settings, 'home' | 'natsUrl' | 'store'>;
