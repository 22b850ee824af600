import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { matchesPattern } from '@groundwork/text';
import {
  getClaudeSettingsFiles,
  getValueAtPath,
  isTable,
  type ListedServer,
  readContent,
} from '@groundwork/upstreams/config';
import * as z from 'zod';

const StringList = z
  .array(z.unknown().transform((item) => String(getValueAtPath(item, ['serverName']) ?? item)))
  .catch([]);

/**
 * Describes a rule that the client applies to `server` by its name. Behind the gateway the server's tools have
 * other names, so the rule would stop matching them.
 */
export function findClientRule(server: ListedServer, project: string): string | undefined {
  if (server.client === 'claude-code') return findClaudeRule(server.name, project);
  if (getValueAtPath(server.entry, ['default_tools_approval_mode']) !== undefined)
    return 'default_tools_approval_mode';
  const toolSettings = getValueAtPath(server.entry, ['tools']);
  const [toolName] = isTable(toolSettings) ? Object.keys(toolSettings) : [];
  return toolName && `tools.${toolName}`;
}

function findClaudeRule(serverName: string, project: string): string | undefined {
  const qualifiedName = `mcp__${serverName.replace(/[^\w-]/g, '_')}`;
  const machine = { platform: process.platform, home: homedir(), env: process.env };
  for (const file of getClaudeSettingsFiles(project, machine).filter(({ path }) => existsSync(path))) {
    const { content } = readContent(file);
    for (const key of ['disabledMcpjsonServers', 'deniedMcpServers'])
      if (StringList.parse(getValueAtPath(content, [key])).includes(serverName))
        return `${key} in ${file.path}`;
    for (const key of ['deny', 'ask']) {
      const rule = StringList.parse(getValueAtPath(content, ['permissions', key])).find(
        (pattern) =>
          pattern.startsWith(`${qualifiedName}__`) ||
          matchesPattern(pattern.split('__', 2).join('__'), qualifiedName),
      );
      if (rule) return `"${rule}" under permissions.${key} in ${file.path}`;
    }
  }
  return undefined;
}
