import { getUpstreamPolicy, loadSettings } from '@groundwork/config';
import { createTempDirectory } from '@groundwork/testing';
import { evaluateToolPolicy } from '@groundwork/upstreams/core';
import { findServers } from '../find-servers';

const TOOL_NAMES = ['chart', 'query', 'query_secret'];

async function loadServers(content) {
  const project = createTempDirectory({ 'mcp.json': JSON.stringify(content) });
  return findServers(
    await loadSettings({ mcpConfig: 'mcp.json' }, { GROUNDWORK_HOME: createTempDirectory() }, project),
  );
}
const loadEntry = (fields) =>
  loadServers({ mcpServers: { data: { url: 'http://127.0.0.1/mcp', ...fields } } });

it.each([
  [{ tools: ['chart'] }, ['chart']],
  [{ tools: 'chart, query' }, ['chart', 'query']],
  [{ tools: [] }, []],
  [{ tools: ['*'] }, TOOL_NAMES],
  [{ tools: ['*'], excludeTools: ['chart'] }, ['query', 'query_secret']],
  [{ includeTools: ['query(sql)', 'chart'], excludeTools: ['chart'] }, ['query']],
  [{ includeTools: ['query', 'chart'], enabled_tools: ['query', 'query_secret'] }, ['query']],
  [{ disabledTools: ['chart'], disabled_tools: ['query'] }, ['query_secret']],
  [{ disabledTools: ['query*'] }, ['chart']],
  [
    {
      default_tools_approval_mode: 'auto',
      tools: { chart: { approval_mode: 'approve' } },
      environment_id: 'local',
    },
    TOOL_NAMES,
  ],
  [
    { alwaysAllow: ['chart'], autoApprove: [], trust: true, disableToolCache: true, readOnly: false },
    TOOL_NAMES,
  ],
  [
    { supports_parallel_tool_calls: true, omit_tools_from: [], sandboxEnabled: false, sandbox: {} },
    TOOL_NAMES,
  ],
])('an entry with %j exposes %j', async (fields, expected) => {
  const { servers, problems } = await loadEntry(fields);
  expect(problems).toEqual([]);
  const getVerdict = (name) =>
    evaluateToolPolicy(
      { name, annotations: { readOnlyHint: true } },
      servers[0],
      getUpstreamPolicy({}, 'data'),
    );
  expect(TOOL_NAMES.filter((name) => getVerdict(name) === 'exposed')).toEqual(expected);
});

it.each([
  [{ default_tools_approval_mode: 'prompt' }, 'default_tools_approval_mode'],
  [{ default_tools_approval_mode: 'writes' }, 'default_tools_approval_mode'],
  [{ tools: { query: { approval_mode: 'prompt' } } }, 'tools.query.approval_mode'],
  [{ tools: { query: { enabled: false } } }, 'tools.query'],
  [{ tools: { exclude: ['query'] } }, 'tools.exclude'],
  [{ tools: [{ name: 'query', permission_policy: 'always_deny' }] }, 'tools'],
  [{ excludeTools: 'query' }, 'excludeTools'],
  [{ environment_id: 'devbox' }, 'environment_id'],
  [{ experimental_environment: 'remote' }, 'experimental_environment'],
  [{ env_vars: [{ name: 'TOKEN', source: 'remote' }] }, 'env_vars.0'],
  [{ omit_tools_from: ['direct'] }, 'omit_tools_from'],
  [{ http_headers_helper: 'print-headers' }, 'http_headers_helper'],
  [{ sandbox: { network: { allowedDomains: [] } } }, 'sandbox'],
  [{ allowedTools: ['chart'] }, 'allowedTools'],
  [{ blocked_tools: ['query'] }, 'blocked_tools'],
  [{ toolFilter: { deny: ['query'] } }, 'toolFilter'],
  [{ readOnly: true }, 'readOnly'],
  [{ oauth: { scopes: 5 } }, 'oauth.scopes'],
])('an entry with %j is rejected, and %s is named', async (fields, field) => {
  expect(await loadEntry(fields)).toMatchObject({
    servers: [],
    problems: [{ name: 'data', status: 'failed', detail: expect.stringContaining(`${field}: `) }],
  });
});

it.each([[{ allowed: ['a'] }], [{ excluded: ['b'] }], [{ allowed: ['a', 'b'], excluded: ['b'] }]])(
  "Gemini CLI's mcp setting %j turns a server off",
  async (mcp) => {
    const { servers } = await loadServers({ mcp, mcpServers: { a: { command: 'a' }, b: { command: 'b' } } });
    expect(servers.map(({ name }) => name)).toEqual(['a']);
  },
);

it.each([
  [{ oauth: { client_id: 'app', callback_port: 8123 }, scopes: ['a', 'b'], auth: 'oauth' }, 8123],
  [{ oauth: { clientId: 'app', callbackPort: 8123, scopes: 'a b' } }, 8123],
  [{ auth: { CLIENT_ID: 'app', scopes: ['a', 'b'] } }, undefined],
  [{ oauthClientId: 'app', oauthScopes: ['a', 'b'], oauth: true }, undefined],
])('reads the login settings in %j', async (fields, callbackPort) => {
  const [{ transport: transportConfig }] = (await loadEntry(fields)).servers;
  expect([transportConfig.clientId, transportConfig.scopes, transportConfig.callbackPort]).toEqual([
    'app',
    ['a', 'b'],
    callbackPort,
  ]);
});

it('accepts a trust record from before these fields were read, and enforces them', async () => {
  const entry = {
    command: 'serve-data',
    excludeTools: ['drop'],
    tools: ['chart', 'drop'],
    oauth: { client_id: 'app' },
  };
  const project = createTempDirectory({ '.mcp.json': JSON.stringify({ mcpServers: { data: entry } }) });
  const record = {
    project,
    file: `${project}/.mcp.json`,
    name: 'data',
    // Written by `groundwork trust` at commit 3023252.
    fingerprint: '97d9f1fab12f6791ac958749dcc28f72777f82d2750e412cca27c25a2f2ba124',
    trustedAt: '2027-01-08T10:25:49.566Z',
  };
  const home = createTempDirectory({
    'trusted-servers.json': JSON.stringify({ version: 1, servers: [record] }),
  });
  expect(await findServers(await loadSettings({}, { GROUNDWORK_HOME: home }, project))).toMatchObject({
    servers: [{ name: 'data', enabledTools: ['chart', 'drop'], disabledTools: ['drop'] }],
    problems: [],
  });
});
