import { locateServerFile } from './locations';

const linux = { platform: 'linux', home: '/h', env: {} };
const mac = { ...linux, platform: 'darwin' };
const withEnv = (env) => ({ ...linux, env });
const wsl = withEnv({ WSL_DISTRO_NAME: 'Ubuntu' });

describe("a client's file", () => {
  it.each([
    ['claude-code', linux, '/h/.claude.json'],
    ['claude-code', withEnv({ CLAUDE_CONFIG_DIR: '/c' }), '/c/.claude.json'],
    ['claude-desktop', mac, '/h/Library/Application Support/Claude/claude_desktop_config.json'],
    ['claude-desktop', withEnv({ XDG_CONFIG_HOME: '' }), '/h/.config/Claude/claude_desktop_config.json'],
    ['claude-desktop', wsl, undefined],
    ['vscode', mac, '/h/Library/Application Support/Code/User/mcp.json'],
    ['vscode', withEnv({ XDG_CONFIG_HOME: '/x' }), '/x/Code/User/mcp.json'],
    ['vscode', wsl, '/h/.vscode-server/data/User/mcp.json'],
    ['cursor', mac, '/h/.cursor/mcp.json'],
    ['codex', linux, '/h/.codex/config.toml'],
    ['codex', withEnv({ CODEX_HOME: '/c' }), '/c/config.toml'],
  ])('for the user of %s on %j is %s', (client, machine, path) => {
    expect(locateServerFile(client, 'user', '/p', machine).path).toBe(path);
  });

  it.each([
    ['claude-code', '/p/.mcp.json', 'mcpServers'],
    ['claude-desktop', undefined, 'mcpServers'],
    ['vscode', '/p/.vscode/mcp.json', 'servers'],
    ['cursor', '/p/.cursor/mcp.json', 'mcpServers'],
    ['codex', '/p/.codex/config.toml', 'mcp_servers'],
  ])('for a project in %s is %s', (client, path, key) => {
    expect(locateServerFile(client, 'project', '/p', linux)).toMatchObject({
      path,
      keys: [key],
      confinedTo: '/p',
    });
  });
});
