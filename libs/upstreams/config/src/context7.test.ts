import { loadSettings } from '@groundwork/config';
import { createTempDirectory } from '@groundwork/testing';
import { getContext7Server } from './context7';

const loadContext7Server = async (env) =>
  getContext7Server(await loadSettings({}, { GROUNDWORK_HOME: createTempDirectory(), ...env }));

describe('Context7', () => {
  it('is left out when its variables are unset or blank', async () => {
    expect(await loadContext7Server({})).toBeUndefined();
    expect(await loadContext7Server({ MCP_CONTEXT7_URL: '', MCP_CONTEXT7_API_KEY: ' ' })).toBeUndefined();
  });

  it('is the hosted server when there is only a key, which is a secret', async () => {
    expect(await loadContext7Server({ MCP_CONTEXT7_API_KEY: 'ctx7sk-1\n' })).toEqual({
      name: 'context7',
      transport: {
        type: 'http',
        url: 'https://mcp.context7.com/mcp',
        headers: { Authorization: 'Bearer ctx7sk-1' },
      },
      secrets: ['ctx7sk-1'],
    });
  });

  it('names the variable of a URL that is none', async () => {
    await expect(loadContext7Server({ MCP_CONTEXT7_URL: 'localhost:3000' })).rejects.toThrow(
      /^MCP_CONTEXT7_URL: /,
    );
  });
});
