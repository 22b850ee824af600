import type * as z from 'zod';
import type { Tool } from './define-tool';

export type CanUseTool = (tool: Tool) => boolean;

/** A template that a user selects in their client to give their agent a task. MCP passes every argument as text. */
export interface Prompt<In extends z.ZodObject = z.ZodObject> {
  readonly name: string;
  readonly title: string;
  readonly description: string;
  /** The prompt is listed only for a caller who has permission for this tool. */
  readonly tool: Tool;
  readonly input: In;
  /** The text names no other tool unless `canUse` is true for it. */
  text(input: z.output<In>, canUse: CanUseTool): string;
}

export function definePrompt<In extends z.ZodObject>(prompt: Prompt<In>): Prompt<In> {
  return prompt;
}
