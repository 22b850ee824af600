import { createRequire } from 'node:module';
import { type ResourceLimits, Worker } from 'node:worker_threads';
import { GroundworkError } from '@groundwork/contracts';
import type { Logger } from '@groundwork/telemetry';
import type { WorkerMethods, WorkerReply, WorkerRequest } from './messages';

interface ThreadOptions<Notification> {
  /** The worker's name: `x` for the file `x.worker.ts`. */
  readonly worker: string;
  /** A description of the worker, which starts its log and error messages. */
  readonly subject: string;
  readonly workerData: unknown;
  readonly resourceLimits?: ResourceLimits;
  readonly log: Logger;
  readonly onNotification: (notification: Notification) => void;
}

interface PendingRequest {
  resolve(result: unknown): void;
  reject(error: unknown): void;
}

/**
 * Calls the methods of an object on a worker thread. The thread starts at the first call, and restarts at the next
 * call after it exits.
 */
export class Thread<Methods extends WorkerMethods<Methods>, Notification> {
  private worker?: Worker;
  private readonly pendingRequests = new Map<number, PendingRequest>();
  private lastId = 0;

  constructor(private readonly options: ThreadOptions<Notification>) {}

  get isIdle(): boolean {
    return this.pendingRequests.size === 0;
  }

  call<Method extends keyof Methods>(
    method: Method,
    request: Parameters<Methods[Method]>[0],
  ): Promise<Awaited<ReturnType<Methods[Method]>>> {
    const workerRequest: WorkerRequest<Method> = { id: ++this.lastId, method, request };
    return new Promise((resolve, reject) => {
      (this.worker ??= this.startWorker()).postMessage(workerRequest);
      this.pendingRequests.set(workerRequest.id, { resolve, reject });
    });
  }

  async stop(): Promise<void> {
    await this.worker?.terminate();
  }

  private startWorker(): Worker {
    const { worker, subject, workerData, resourceLimits, log } = this.options;
    const file = createRequire(import.meta.url).resolve(`#workers/${worker}`);
    // The worker is plain JavaScript, so `execArgv` omits this process's loaders, which would only slow its start.
    return new Worker(file, { workerData, resourceLimits, execArgv: [] })
      .on('message', (reply: WorkerReply<Notification>) => this.handleReply(reply))
      .on('error', (err) => log.error({ err }, `${subject} failed`))
      .on('exit', () => this.rejectPendingRequests());
  }

  private handleReply(reply: WorkerReply<Notification>): void {
    if ('notification' in reply) return this.options.onNotification(reply.notification);
    const pendingRequest = this.pendingRequests.get(reply.id);
    this.pendingRequests.delete(reply.id);
    if ('result' in reply) pendingRequest?.resolve(reply.result);
    else
      pendingRequest?.reject(
        'errorPayload' in reply ? new GroundworkError(reply.errorPayload) : reply.unexpectedError,
      );
  }

  private rejectPendingRequests(): void {
    const error = new GroundworkError({
      code: 'SERVICE_UNAVAILABLE',
      message: `${this.options.subject} stopped before it answered.`,
      suggestion: 'Try again. If it persists, the log gives the cause.',
    });
    for (const pendingRequest of this.pendingRequests.values()) pendingRequest.reject(error);
    this.pendingRequests.clear();
    this.worker = undefined;
  }
}
