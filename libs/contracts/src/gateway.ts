import * as z from 'zod';
import { HealthCheck } from './define-service';
import { defineTool } from './define-tool';

export const getHealth = defineTool({
  service: 'gateway',
  name: 'get_health',
  command: 'health',
  description:
    'Check each part of Groundwork. Use it when a tool fails or is missing: each problem comes with its fix.',
  effect: 'read',
  input: z.object({}),
  output: z.object({
    status: HealthCheck.shape.status.describe('The worst status among the checks.'),
    checks: z.array(HealthCheck.extend({ component: z.string() })),
  }),
});

export const searchTools = defineTool({
  service: 'gateway',
  name: 'search_tools',
  command: 'find-tools <query>',
  description:
    'Find tools of the other MCP servers by what they do. Use it whenever a task needs an outside system, then run the tool with call_tool.',
  effect: 'read',
  input: z.object({
    query: z.string().trim().min(1).describe('For example "list open pull requests".'),
    limit: z.int().min(1).max(50).default(5).describe('Maximum tools to return.'),
  }),
  output: z.object({
    tools: z.array(
      z.object({
        name: z.string(),
        description: z.string(),
        readOnly: z.boolean(),
        inputSchema: z.record(z.string(), z.unknown()),
      }),
    ),
    total: z.int().describe('The number of tools searched.'),
    message: z.string().optional().describe('Why the result is empty.'),
  }),
});

/** Returns the result of the called tool unchanged. On the command line it is `groundwork call`, which takes any tool. */
export const callTool = defineTool({
  service: 'gateway',
  name: 'call_tool',
  command: 'call <name> [arguments]',
  description: "Run a tool that search_tools found. Give it arguments that match that tool's inputSchema.",
  effect: 'destructive',
  openWorld: true,
  input: z.object({
    name: z.string().min(1).describe('A name from search_tools.'),
    arguments: z.record(z.string(), z.unknown()).optional().describe("The tool's arguments."),
  }),
  output: z.unknown(),
});

export const LAZY_INSTRUCTIONS =
  "The other MCP servers' tools are not listed. Find one with search_tools, and run it with call_tool.";
