// A fake of `github-mcp-server stdio`: it takes that program's variables, and relays to the fake that they name.
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';

const { GITHUB_HOST, GITHUB_PERSONAL_ACCESS_TOKEN = '' } = process.env;
const client = new StdioServerTransport();
const site = new StreamableHTTPClientTransport(new URL('/mcp/', GITHUB_HOST), {
  requestInit: { headers: { authorization: `Bearer ${GITHUB_PERSONAL_ACCESS_TOKEN}` } },
});
site.onmessage = (message) => void client.send(message);
client.onmessage = (message) =>
  void site.send(message).catch(async () => {
    if ('method' in message && 'id' in message)
      await client.send({
        jsonrpc: '2.0',
        id: message.id,
        error: { code: -32601, message: 'Method not found' },
      });
  });
await Promise.all([site.start(), client.start()]);
