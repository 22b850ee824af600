import { createMeta, type Envelope } from '@groundwork/contracts';

/** Creates the `--json` output of a command that is not a tool. The duration is measured from process start. */
export function toSuccessEnvelope(data: unknown): Envelope {
  return { success: true, data, meta: createMeta(0) };
}
