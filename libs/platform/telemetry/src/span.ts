/** A completed operation. Its ids are assigned before it starts, so that nested calls can reference it. */
export interface Span {
  readonly name: string;
  readonly traceId: string;
  readonly id: string;
  readonly parentId: string | undefined;
  readonly endedAt: number;
  readonly durationMs: number;
  /** The error's code, if it failed. */
  readonly failure: string | undefined;
}
