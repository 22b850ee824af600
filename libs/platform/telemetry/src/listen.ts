import { once } from 'node:events';
import type { Server } from 'node:http';
import { GroundworkError } from '@groundwork/contracts';
import { getRootMessage } from '@groundwork/errors';

export async function listenOnPort(
  server: Server,
  host: string,
  port: number,
  flag: string,
): Promise<Server> {
  try {
    await once(server.listen(port, host), 'listening');
    return server;
  } catch (cause) {
    throw new GroundworkError({
      code: 'NOT_CONFIGURED',
      message: `Groundwork cannot listen on ${host}:${port}: ${getRootMessage(cause)}.`,
      suggestion: `Choose another address with ${flag} or --host.`,
    });
  }
}
