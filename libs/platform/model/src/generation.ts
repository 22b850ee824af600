export interface TokenUsage {
  readonly input: number;
  readonly output: number;
}

export interface ModelTool {
  readonly name: string;
  readonly description: string;
  /** A JSON Schema. The arguments are not validated against it. */
  readonly inputSchema: Record<string, unknown>;
  /** The model reads the returned text, so return a failure as text instead of throwing. */
  call(input: unknown): Promise<string>;
}

/** A prompt, which may take several rounds of tool calls before the final text response. */
export interface GenerationRequest {
  readonly instructions: string;
  readonly prompt: string;
  readonly tools: readonly ModelTool[];
  readonly signal: AbortSignal;
  /** Called after each model request, so the tokens of a failed or aborted generation are counted too. */
  readonly onTokens: (tokens: TokenUsage) => void;
}

export type GenerateText = (request: GenerationRequest) => Promise<string>;
