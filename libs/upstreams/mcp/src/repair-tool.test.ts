import { AjvJsonSchemaValidator } from '@modelcontextprotocol/sdk/validation/ajv';
import { ToolSchema } from '@modelcontextprotocol/sdk/types.js';
import { repairTool } from './repair-tool';

const text = { type: 'string' };

it.each([
  [undefined, { type: 'object' }],
  [{ properties: { a: text } }, { type: 'object', properties: { a: text } }],
  [
    { type: 'object', $defs: { d: { anyOf: [{ type: ['array', 'null'] }] } }, default: { type: 'array' } },
    {
      type: 'object',
      $defs: { d: { anyOf: [{ type: ['array', 'null'], items: {} }] } },
      default: { type: 'array' },
    },
  ],
  [
    {
      oneOf: [
        { properties: { kind: { const: 1 }, a: text }, required: ['a'] },
        { properties: { kind: { const: 2 } } },
      ],
    },
    { type: 'object', properties: { kind: { anyOf: [{ const: 1 }, { const: 2 }] }, a: text } },
  ],
])('makes %j usable in strict clients', (inputSchema, repaired) => {
  expect(repairTool({ name: 't', inputSchema })).toEqual({ name: 't', inputSchema: repaired });
});

/** What the 1.x client does with each tool. If it throws for one, its caller gets no tools at all. */
function readAsClient(tool) {
  const { outputSchema } = ToolSchema.parse(tool);
  if (outputSchema) new AjvJsonSchemaValidator().getValidator(outputSchema);
}
const holding = (field) => ({ type: 'object', properties: { field } });

it.each([
  { inputSchema: holding(true) },
  { inputSchema: holding(false) },
  { inputSchema: holding('string') },
  { inputSchema: { type: 'object', properties: null, required: null } },
  { inputSchema: { type: 'object', properties: [], required: true } },
  { description: null, title: null, outputSchema: null, annotations: { title: null, readOnlyHint: true } },
  { outputSchema: holding(true) },
  { outputSchema: holding({ $ref: '#/$defs/Gone' }) },
  { outputSchema: holding({ items: { $ref: 'https://example.com/schema.json' } }) },
  { outputSchema: holding({ pattern: '(?P<python>a)' }) },
  { outputSchema: holding({ patternProperties: { '\\_': text } }) },
  { outputSchema: holding({ type: 'int' }) },
  { outputSchema: holding({ type: 'string', required: true }) },
  { outputSchema: holding({ minimum: 0, exclusiveMinimum: true }) },
  { outputSchema: holding({ nullable: true }) },
  { outputSchema: holding({ id: 'draft-4' }) },
  { outputSchema: holding({ enum: [] }) },
])('prevents %j from invalidating the whole tool list', (fields) => {
  const tool = { name: 't', inputSchema: { type: 'object' }, ...fields };
  expect(() => readAsClient(tool)).toThrow();
  expect(() => readAsClient(repairTool(tool))).not.toThrow();
});

it('leaves a valid output schema unchanged', () => {
  const outputSchema = {
    type: 'object',
    properties: {
      id: { $ref: '#/$defs/a~1b%20c' },
      type: { type: ['string', 'null'], pattern: '^\\p{L}+$', default: null },
      pattern: { type: 'array', examples: [{ $ref: 'data' }] },
      parent: { $ref: '#' },
    },
    required: ['id'],
    additionalProperties: false,
    $defs: { 'a/b c': { type: 'number', nullable: true, exclusiveMinimum: 0 } },
  };
  const tool = { name: 't', inputSchema: { type: 'object' }, outputSchema, _meta: { kept: null } };
  readAsClient(tool);
  expect(repairTool(tool)).toEqual(tool);
});
