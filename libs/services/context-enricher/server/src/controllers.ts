import { importControllers } from '@groundwork/host';

export const CONTROLLERS = await importControllers(import.meta.dirname);
