import { once } from 'node:events';
import { LOCAL_USER } from '@groundwork/calls';
import type { Catalog } from '@groundwork/catalog';
import type { Settings } from '@groundwork/config';
import type { Logger } from '@groundwork/telemetry';
import type { Notification, Server, Transport } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { ChangeFeed } from './change-feed';
import { Dispatcher } from './dispatcher';
import { queueUntilIdentified } from './identified-messages';
import { createMcpServer } from './mcp-server';
import { withSubscriptions } from './stdio-subscriptions';
import { StdioTransport } from './stdio-transport';
import { Subscriptions } from './subscriptions';

export interface StdioGateway {
  /** Resolves when the client closes stdin. */
  readonly ended: Promise<unknown>;
  close(): Promise<void>;
}

export function startStdioGateway(catalog: Catalog, settings: Settings, log: Logger): StdioGateway {
  const { limits } = settings;
  const onerror = (error: Error): void =>
    log.warn({ reason: error.message }, 'A message on stdio could not be handled');
  const transport: Transport = new StdioTransport(limits, log);

  let server: Server | undefined;
  const notify = (notification: Notification): void => void server?.notification(notification).catch(onerror);
  const subscriptions = new Subscriptions(catalog, limits);
  const feed = new ChangeFeed(subscriptions, notify);
  let caller = LOCAL_USER;
  const dependencies = {
    catalog,
    dispatcher: new Dispatcher(settings.access),
    getCaller: () => caller,
    getSubscriber: () => feed,
  };
  const connection = serveStdio(async ({ era }) => (server = await createMcpServer(dependencies, era)), {
    transport,
    onerror,
    maxSubscriptions: limits.subscriptions,
  });

  const deliver = withSubscriptions(transport, subscriptions, () => caller, notify);
  transport.onmessage = settings.signIn
    ? queueUntilIdentified(catalog, settings, log, (identifiedCaller) => (caller = identifiedCaller), deliver)
    : deliver;
  return {
    ended: once(process.stdin, 'end').catch(onerror),
    async close() {
      feed.close();
      await connection.close();
      process.stdin.destroy();
    },
  };
}
