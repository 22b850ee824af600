import { setTimeout as sleep } from 'node:timers/promises';
import { getCauseChain } from '@groundwork/errors';
import { JetStreamApiError, type StreamAPI, type StreamInfo } from '@nats-io/jetstream';
import { errors } from '@nats-io/transport-node';

export const API_ERROR = {
  accountResourcesExceeded: 10_002,
  noSuitablePeers: 10_005,
  temporarilyUnavailable: 10_008,
  insufficientResources: 10_023,
  storageResourcesExceeded: 10_047,
  noSuchStream: 10_059,
  wrongLastSequence: 10_071,
  notClustered: 10_074,
  storeFailed: 10_077,
  streamOffline: 10_118,
  writeUnderWay: 10_164,
} as const;

/** How long the health check keeps reporting that NATS lost a stream. */
export const DATA_LOSS_REPORT_MS = 7 * 86_400_000;

const CLUSTER_REPLICAS = 3;
/** Long enough for a cluster to elect a new leader. */
const RETRY_TIMEOUT_MS = 25_000;
const RETRY_DELAY_MS = 250;

export function isApiError(error: unknown, ...codes: number[]): boolean {
  return error instanceof JetStreamApiError && codes.includes(error.code);
}

/** Returns true if the request had no subscriber, which means that it had no effect. */
export function isNoRespondersError(error: unknown): boolean {
  return getCauseChain(error).some((cause) => cause instanceof errors.NoRespondersError);
}

/** A publish gets "no responders" both when the stream is missing and during a leader election. */
export function isStreamPossiblyMissing(error: unknown): boolean {
  return isNoRespondersError(error) || isApiError(error, API_ERROR.noSuchStream);
}

/** Returns undefined if the stream does not exist. */
export function findStream(streams: StreamAPI, name: string): Promise<StreamInfo | undefined> {
  return streams.info(name).catch((error: unknown) => {
    if (isApiError(error, API_ERROR.noSuchStream)) return undefined;
    throw error;
  });
}

export function isPermissionError(error: unknown): boolean {
  return getCauseChain(error).some((cause) => cause instanceof errors.PermissionViolationError);
}

/** Retries `attempt` on transient errors, such as a reconnection or a leader election, while `shouldRetry` is true. */
export async function retryDuringElection<T>(
  attempt: () => Promise<T>,
  shouldRetry = (): Promise<boolean> => Promise.resolve(true),
): Promise<T> {
  const deadline = performance.now() + RETRY_TIMEOUT_MS;
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      if (!isTransientError(error) || performance.now() > deadline) throw error;
      await sleep(RETRY_DELAY_MS);
      if (!(await shouldRetry())) throw error;
    }
  }
}

/**
 * `replicaCount` defaults to three on a cluster and one on a single server. Only a failed `create` distinguishes them,
 * because a cluster need not advertise its nodes.
 */
export function withReplicas<T>(
  replicaCount: number | undefined,
  create: (replicaCount: number) => Promise<T>,
): Promise<T> {
  return create(replicaCount ?? CLUSTER_REPLICAS).catch((error: unknown) => {
    if (replicaCount === undefined && isApiError(error, API_ERROR.notClustered)) return create(1);
    throw error;
  });
}

function isTransientError(error: unknown): boolean {
  if (isPermissionError(error)) return false;
  return (
    error instanceof errors.TimeoutError ||
    error instanceof errors.RequestError ||
    isNoRespondersError(error) ||
    isApiError(error, API_ERROR.temporarilyUnavailable, API_ERROR.streamOffline, API_ERROR.writeUnderWay)
  );
}
