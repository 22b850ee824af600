import { setTimeout as sleep } from 'node:timers/promises';
import {
  type CallToolResult,
  completable,
  type ContentBlock,
  type ElicitRequestFormParams,
  type GetPromptResult,
  inputRequired,
  type InputRequiredResult,
  McpServer,
  ResourceTemplate,
  type ServerContext,
} from '@modelcontextprotocol/server';
import * as z from 'zod';

type Form = ElicitRequestFormParams['requestedSchema']['properties'];

const text = (words: string): ContentBlock => ({ type: 'text', text: words });
const PIXEL =
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';
const IMAGE: ContentBlock = { type: 'image', mimeType: 'image/png', data: PIXEL };
const embedded = (uri: string): ContentBlock => ({
  type: 'resource',
  resource: { uri, mimeType: 'text/plain', text: 'Embedded.' },
});
const annotations = { readOnlyHint: true };

const FIXED_RESULTS: Record<string, CallToolResult> = {
  test_simple_text: { content: [text('Simple text.')] },
  test_image_content: { content: [IMAGE] },
  test_audio_content: {
    content: [{ type: 'audio', mimeType: 'audio/wav', data: Buffer.from('RIFF').toString('base64') }],
  },
  test_embedded_resource: { content: [embedded('test://embedded')] },
  test_multiple_content_types: { content: [text('Several.'), IMAGE, embedded('test://embedded')] },
  test_error_handling: { content: [text('It failed, as asked.')], isError: true },
};

const titled = (...values: string[]): { const: string; title: string }[] =>
  values.map((value) => ({ const: value, title: value.toUpperCase() }));

const FORMS: Record<string, Form> = {
  test_elicitation: { username: { type: 'string' }, email: { type: 'string' } },
  test_elicitation_sep1034_defaults: {
    name: { type: 'string', default: 'John Doe' },
    age: { type: 'integer', default: 30 },
    score: { type: 'number', default: 95.5 },
    status: { type: 'string', enum: ['active', 'inactive', 'pending'], default: 'active' },
    verified: { type: 'boolean', default: true },
  },
  test_elicitation_sep1330_enums: {
    untitledSingle: { type: 'string', enum: ['option1', 'option2'] },
    titledSingle: { type: 'string', oneOf: titled('value1', 'value2') },
    legacyEnum: { type: 'string', enum: ['opt1', 'opt2'], enumNames: ['One', 'Two'] },
    untitledMulti: { type: 'array', items: { type: 'string', enum: ['option1', 'option2'] } },
    titledMulti: { type: 'array', items: { anyOf: titled('value1', 'value2') } },
  },
};

/** A server on the official SDK, for either era, with the names and values that the MCP conformance suite asks for. */
export function createReferenceServer(): McpServer {
  const server = new McpServer(
    { name: 'reference', version: '1.0.0' },
    { capabilities: { resources: { subscribe: true } } },
  );
  addTools(server);
  addResources(server);
  addPrompts(server);
  return server;
}

function addTools(server: McpServer): void {
  for (const [name, result] of Object.entries(FIXED_RESULTS))
    server.registerTool(name, { description: name, annotations }, () => result);
  for (const [name, form] of Object.entries(FORMS)) {
    const inputSchema = z.object({ message: z.string().default('Fill this in.') });
    server.registerTool(name, { description: name, annotations, inputSchema }, ({ message }, context) =>
      elicitInput(form, message, context),
    );
  }
  server.registerTool(
    'test_tool_with_progress',
    { description: 'Reports three steps.', annotations },
    async ({ mcpReq }) => {
      const progressToken = mcpReq._meta?.progressToken;
      for (const progress of [0, 50, 100]) {
        if (progressToken !== undefined)
          await mcpReq.notify({
            method: 'notifications/progress',
            params: { progressToken, progress, total: 100 },
          });
        await sleep(50);
      }
      return { content: [text('Done.')] };
    },
  );
  const inputSchema = z.object({ region: z.string().meta({ 'x-mcp-header': 'Region' }) });
  const outputSchema = z.array(z.string());
  server.registerTool(
    'regions',
    { description: 'Uses what only 2026-07-28 has.', annotations, inputSchema, outputSchema },
    ({ region }) => ({
      content: [text(region)],
      structuredContent: [region],
    }),
  );
}

function elicitInput(
  properties: Form,
  message: string,
  { mcpReq }: ServerContext,
): CallToolResult | InputRequiredResult {
  const answer = mcpReq.inputResponses?.form;
  if (answer) return { content: [text(JSON.stringify(answer))] };
  return inputRequired({
    inputRequests: {
      form: inputRequired.elicit({ message, requestedSchema: { type: 'object', properties } }),
    },
  });
}

function addResources(server: McpServer): void {
  for (const name of ['static-text', 'watched-resource']) {
    server.registerResource(name, `test://${name}`, { description: name }, ({ href }) => ({
      contents: [{ uri: href, mimeType: 'text/plain', text: name }],
    }));
  }
  server.registerResource(
    'static-binary',
    'test://static-binary',
    { description: 'A pixel.' },
    ({ href }) => ({
      contents: [{ uri: href, mimeType: 'image/png', blob: PIXEL }],
    }),
  );
  const template = new ResourceTemplate('test://template/{id}/data', {
    list: undefined,
    complete: { id: (start) => [`${start}23`] },
  });
  server.registerResource('template', template, { description: 'By id.' }, ({ href }, { id }) => ({
    contents: [{ uri: href, mimeType: 'application/json', text: JSON.stringify({ id }) }],
  }));
}

function addPrompts(server: McpServer): void {
  const prompt = (...blocks: ContentBlock[]): GetPromptResult => ({
    messages: blocks.map((content) => ({ role: 'user', content })),
  });
  server.registerPrompt('test_simple_prompt', { description: 'No arguments.' }, () =>
    prompt(text('A simple prompt.')),
  );
  server.registerPrompt('test_prompt_with_image', { description: 'An image.' }, () =>
    prompt(IMAGE, text('Look.')),
  );
  server.registerPrompt(
    'test_prompt_with_arguments',
    {
      description: 'Two arguments.',
      argsSchema: z.object({ arg1: completable(z.string(), (start) => [`${start}is`]), arg2: z.string() }),
    },
    ({ arg1, arg2 }) => prompt(text(`${arg1} and ${arg2}`)),
  );
  server.registerPrompt(
    'test_prompt_with_embedded_resource',
    { description: 'A resource.', argsSchema: z.object({ resourceUri: z.string() }) },
    ({ resourceUri }) => prompt(embedded(resourceUri), text('Read this.')),
  );
}
