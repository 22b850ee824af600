import { Seconds } from '@groundwork/contracts';
import * as z from 'zod';

export const ModelConfig = z.strictObject({
  provider: z
    .enum(['openai', 'ollama', 'anthropic', 'azure', 'copilot'])
    .optional()
    .describe(
      'The model provider. `openai` also covers any compatible endpoint. If unset, no model is called.',
    ),
  name: z.string().min(1).optional().describe("The model's name, or for `azure` the deployment's."),
  url: z
    .url({ protocol: /^https?$/ })
    .optional()
    .describe("The API's base address, such as `http://localhost:8000/v1`, or the Azure resource's."),
  sdk: z
    .string()
    .min(1)
    .optional()
    .describe('For `copilot`: the directory in which you ran `npm install @github/copilot-sdk`.'),
  outputTokens: z
    .int()
    .positive()
    .optional()
    .describe("The maximum length of a response. Defaults to the model's limit."),
  timeoutSeconds: Seconds.default(600).describe('The timeout for one response, including its tool calls.'),
  retries: z
    .int()
    .min(0)
    .max(10)
    .default(4)
    .describe('How many times a request is retried after a rate limit, a server error or a lost connection.'),
});
