export type { AccessRule } from './access-config';
export type { AuthSettings, EntraTenant, TrustedIssuer } from './auth-settings';
export { readConfigFile } from './config-file';
export {
  CONFIG_VERSION,
  ConfigFile,
  getUpstreamPolicy,
  type Limits,
  type UpstreamPolicy,
} from './config-schema';
export { type ConfigScope, createConfigSchema } from './create-config-schema';
export { InstalledExecutables } from './installed-executables';
export { createTooLargeError, enforceLimit, getTimeoutSetting } from './limits';
export { parseConfig, parseYamlDocument } from './parse-config';
export {
  type Environment,
  getCurrentProject,
  getServiceSettings,
  loadServiceSettings,
  loadSettings,
  requireProject,
  type ServiceSettings,
  type SettingFlags,
  type Settings,
} from './settings';
