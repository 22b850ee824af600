import * as z from 'zod';
import { defineService, getTool } from './define-service';
import { defineTool } from './define-tool';

const countWords = defineTool({
  service: 'text',
  name: 'count_words',
  command: 'count',
  description: 'Count words.',
  effect: 'read',
  input: z.object({}),
  output: z.object({}),
});
const manifest = defineService({ name: 'text', instructions: '', tools: [countWords] });

it('returns the contract of a tool by name', () => {
  expect(getTool(manifest, 'count_words')).toBe(countWords);
});

it('throws for a tool that the manifest does not list', () => {
  expect(() => getTool(manifest, 'count_lines')).toThrow('The manifest of text has no tool "count_lines".');
});
