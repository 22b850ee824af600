import { getEntryBlockReason } from './blocked-servers';

it.each([
  [['npx', '-y', '@microsoft/workiq@latest', 'mcp'], /Work IQ/],
  [['sh', '-c', 'exec /opt/bin/workiq mcp'], /Work IQ/],
  [['npx', 'mcp-remote', 'https://workiq.svc.cloud.microsoft/mcp'], /Work IQ/],
  ['https://workiq.svc.cloud.microsoft/mcp', /Work IQ/],
  [['node', '/opt/x/bin/groundwork.js', 'serve', '--stdio'], /Groundwork/],
  [['npx', 'server-filesystem', '/home/me/groundwork'], /^welcome/],
  [['network-iq', 'serve'], /^welcome/],
])('classifies %j', (entry, reason) => {
  const transportConfig = Array.isArray(entry)
    ? { type: 'stdio', command: entry[0], args: entry.slice(1) }
    : { type: 'http', url: entry };
  expect(getEntryBlockReason({ name: 'office', transport: transportConfig }) ?? 'welcome').toMatch(reason);
});
