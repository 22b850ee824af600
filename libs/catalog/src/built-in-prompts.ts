import { getPermissions, type Permissions } from '@groundwork/access';
import {
  type CallPipeline,
  type CallRequest,
  createContractOperation,
  unwrapEnvelope,
} from '@groundwork/calls';
import type { Settings } from '@groundwork/config';
import { defineContract, type Prompt } from '@groundwork/contracts';
import type { GetPromptResult, Prompt as ListedPrompt } from '@modelcontextprotocol/server';
import * as z from 'zod';

const Text = z.string();
const Field = z.instanceof(z.ZodType);

export function findBuiltInPrompt({ services }: Settings, name: string): Prompt | undefined {
  return services.flatMap(({ prompts }) => prompts).find((prompt) => prompt.name === name);
}

export function listBuiltInPrompts({ services }: Settings, permissions: Permissions): ListedPrompt[] {
  return services
    .flatMap(({ prompts }) => prompts)
    .filter(({ tool }) => permissions.allows({ tool: tool.name }))
    .map(({ name, title, description, input }) => ({
      name,
      title,
      description,
      arguments: Object.entries(input.shape).map(([argument, schema]) => {
        const field = Field.parse(schema);
        return {
          name: argument,
          description: field.description,
          required: !field.safeParse(undefined).success,
        };
      }),
    }));
}

/** Renders `prompt` in this process, but authorizes, validates and audits it like any call. */
export async function getBuiltInPrompt(
  prompt: Prompt,
  given: unknown,
  request: CallRequest,
  pipeline: CallPipeline,
  settings: Settings,
): Promise<GetPromptResult> {
  const { name, description, tool, input } = prompt;
  const contract = defineContract({
    service: tool.service,
    name: `prompt ${name}`,
    effect: 'read',
    permission: { tool: tool.name },
    input,
    output: Text,
  });
  const permissions = getPermissions(request.origin.caller, settings);
  const operation = createContractOperation(contract, settings.limits, (valid) =>
    Promise.resolve(prompt.text(valid, (namedTool) => permissions.allows({ tool: namedTool.name }))),
  );
  const text = unwrapEnvelope(await pipeline.run(operation, given, request));
  return { description, messages: [{ role: 'user', content: { type: 'text', text } }] };
}
