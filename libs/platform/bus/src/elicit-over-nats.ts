import type { ElicitationRequest, ElicitationResult } from '@groundwork/calls';
import { validateRounded } from '@groundwork/json';
import type { NatsConnection } from '@nats-io/transport-node';
import { ChunkReader } from './chunks';
import { HEARTBEAT_INTERVAL_MS, HEARTBEAT_TIMEOUT_MS, WireElicitationReply, type WireReply } from './wire';

/** Sends an elicitation to the caller and waits for the result. Ends the call if the caller's heartbeats stop. */
export async function elicitOverNats(
  nats: NatsConnection,
  inbox: string,
  question: ElicitationRequest,
  call: { readonly signal: AbortSignal; reply(reply: WireReply): void; end(): void },
): Promise<ElicitationResult | undefined> {
  call.signal.throwIfAborted();
  const subscription = nats.subscribe(inbox);
  const stopListening = (): void => subscription.unsubscribe();
  let idleMs = 0;
  const ticker = setInterval(() => {
    idleMs += HEARTBEAT_INTERVAL_MS;
    if (idleMs > HEARTBEAT_TIMEOUT_MS) call.end();
  }, HEARTBEAT_INTERVAL_MS);
  call.signal.addEventListener('abort', stopListening);
  try {
    call.reply({ type: 'question', question, subject: subscription.getSubject() });
    const reader = new ChunkReader();
    for await (const chunk of subscription) {
      idleMs = 0;
      const assembled = reader.read(chunk);
      const message =
        assembled && validateRounded(assembled.message, (reply) => WireElicitationReply.parse(reply));
      if (message?.type === 'answer') return message.answer;
    }
    call.end();
    throw call.signal.reason;
  } finally {
    clearInterval(ticker);
    call.signal.removeEventListener('abort', stopListening);
    stopListening();
  }
}
