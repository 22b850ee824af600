import { type ErrorPayload, GroundworkError } from '@groundwork/contracts';

/** The keys are the finish reasons of OpenAI's API. */
const ERRORS_BY_FINISH_REASON: Readonly<Record<string, ErrorPayload>> = {
  length: {
    code: 'TOO_LARGE',
    message: 'was cut off at its length limit',
    suggestion: "Raise model.outputTokens in config.yaml or the model's context length, or ask for less.",
  },
  tool_calls: {
    code: 'TOO_LARGE',
    message: 'is missing, because the model kept calling tools',
    suggestion: 'Answer after fewer tool calls.',
  },
  content_filter: {
    code: 'UPSTREAM_FAILED',
    message: "was withheld by the provider's content filter",
    suggestion: 'Rephrase the request, or use another model.',
  },
};

/**
 * Throws if `finishReason` indicates an incomplete response. A retry with the same prompt would only repeat
 * the cost.
 */
export function requireFinished(model: string, finishReason = ''): void {
  const payloadName = ERRORS_BY_FINISH_REASON[finishReason.replace('-', '_')];
  if (payloadName)
    throw new GroundworkError({
      ...payloadName,
      message: `The response of the model ${model} ${payloadName.message}.`,
    });
}
