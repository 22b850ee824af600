import type { Settings } from '@groundwork/config';
import type { ServerDefinition, ServerRole, ServerSource } from '@groundwork/upstreams/core';
import { getAzureGuidanceServer } from './azure-server';
import { isContext7Server } from './context7';
import { findServers } from './find-servers';

type RoleResolver = (
  servers: readonly ServerDefinition[],
  settings: Settings,
) => ServerDefinition | undefined;

const ROLE_RESOLVERS: Record<ServerRole, RoleResolver> = {
  context7: (servers) => servers.find(isContext7Server),
  'azure-guidance': getAzureGuidanceServer,
};

/** The servers of the user's MCP files and environment variables. */
export const configuredServers: ServerSource = {
  findServers,
  resolveRole: (role, servers, settings) => ROLE_RESOLVERS[role](servers, settings),
};
