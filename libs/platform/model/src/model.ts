import type { Settings } from '@groundwork/config';
import { GroundworkError } from '@groundwork/contracts';
import * as z from 'zod';
import { type Endpoint, resolveEndpoint } from './endpoint';
import type { GenerateText, GenerationRequest } from './generation';
import { parseResponse } from './parse-response';

const MAX_ATTEMPTS = 3;

export type ModelSettings = Pick<Settings, 'model' | 'variables' | 'home'>;

interface StructuredRequest<Result>
  extends
    Pick<GenerationRequest, 'instructions' | 'prompt' | 'signal'>,
    Partial<Pick<GenerationRequest, 'tools' | 'onTokens'>> {
  /** The model receives this schema as JSON Schema, including its descriptions. */
  readonly responseSchema: z.ZodType<Result>;
}

/** Returns undefined unless `model.provider` is set. Loads no library and makes no request. */
export function getConfiguredModel(settings: ModelSettings): Model | undefined {
  const endpoint = resolveEndpoint(settings);
  return endpoint && new Model(endpoint, settings);
}

export class Model {
  constructor(
    private readonly endpoint: Endpoint,
    private readonly settings: ModelSettings,
  ) {}

  get name(): string {
    return this.endpoint.name;
  }

  get provider(): string {
    return this.endpoint.provider;
  }

  /**
   * Throws `signal.reason` on abort. Any other failure is a GroundworkError, which never contains the API
   * key.
   */
  async generate<Result>({
    responseSchema: answer,
    tools = [],
    onTokens = () => undefined,
    ...request
  }: StructuredRequest<Result>): Promise<Result> {
    // The schema is in the prompt, because compatible endpoints implement `response_format` inconsistently,
    // especially with tools.
    const schema = JSON.stringify(z.toJSONSchema(answer, { io: 'input', unrepresentable: 'any' }));
    const instructions = `${request.instructions}\n\nAnswer with one JSON object and nothing else. Its JSON Schema:\n${schema}`;
    let prompt = request.prompt;
    for (let attempt = 1; ; attempt++) {
      const text = await this.generateWithTimeout({
        instructions,
        prompt,
        tools,
        onTokens,
        signal: request.signal,
      });
      const parsed = parseResponse(text, answer);
      if ('value' in parsed) return parsed.value;
      if (attempt === MAX_ATTEMPTS)
        throw new GroundworkError({
          code: 'UPSTREAM_FAILED',
          message: `The model ${this.name} returned ${MAX_ATTEMPTS} responses that could not be used. ${parsed.problem}`,
          suggestion: 'Try again, or set model.name in config.yaml to a more capable model.',
        });
      prompt = `${request.prompt}\n\n# Your last answer\n${text}\n\n# Why it could not be used\n${parsed.problem}\nAnswer again, in full.`;
    }
  }

  private async generateWithTimeout(request: GenerationRequest): Promise<string> {
    const { timeoutSeconds } = this.settings.model;
    const timeout = AbortSignal.timeout(Math.ceil(timeoutSeconds * 1000));
    try {
      request.signal.throwIfAborted();
      const generateText = await this.loadGenerator();
      return await generateText({ ...request, signal: AbortSignal.any([request.signal, timeout]) });
    } catch (error) {
      request.signal.throwIfAborted();
      if (!timeout.aborted) throw error;
      throw new GroundworkError({
        code: 'TIMEOUT',
        message: `The model ${this.name} did not answer within ${timeoutSeconds} s.`,
        suggestion: 'Try again, or raise model.timeoutSeconds in config.yaml.',
      });
    }
  }

  private async loadGenerator(): Promise<GenerateText> {
    const { endpoint, settings } = this;
    return endpoint.provider === 'copilot'
      ? (await import('./copilot')).createCopilotGenerator(endpoint, settings)
      : (await import('./http-generator')).createHttpGenerator(endpoint, settings.model);
  }
}
