import { parentPort } from 'node:worker_threads';
import { GroundworkError } from '@groundwork/contracts';
import type { WorkerMethods, WorkerReply, WorkerRequest } from './messages';

const sendReply = (reply: WorkerReply): void => parentPort?.postMessage(reply);

/** Sends an unsolicited message to the `Thread` that started this worker. */
export function sendNotification(notification: unknown): void {
  sendReply({ notification });
}

/** The worker's side of a `Thread`: each request calls the member of `methods` that it names. */
export function handleRequests<Methods extends WorkerMethods<Methods>>(methods: Methods): void {
  async function handleRequest({ id, method, request }: WorkerRequest<keyof Methods>): Promise<void> {
    try {
      sendReply({ id, result: await methods[method](request as never) });
    } catch (error) {
      sendReply(
        error instanceof GroundworkError
          ? { id, errorPayload: error.toPayload() }
          : { id, unexpectedError: error },
      );
    }
  }
  parentPort?.on(
    'message',
    (workerRequest: WorkerRequest<keyof Methods>) => void handleRequest(workerRequest),
  );
}
