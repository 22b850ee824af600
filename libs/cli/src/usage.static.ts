// The build replaces this module with its values, so that `--help` loads no schema.
export { VERSION } from '@groundwork/contracts';
export { CLIENT_NAMES, SCOPES } from '@groundwork/upstreams/config';
