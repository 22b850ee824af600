import { text } from 'node:stream/consumers';
import { GroundworkError } from '@groundwork/contracts';
import { parseExactJson } from '@groundwork/json';
import * as z from 'zod';
import type { Invocation } from '../invocation';
import { runTool } from '../run-tool';

export async function callByName(invocation: Invocation, name: string, json = '{}'): Promise<void> {
  await runTool(invocation, name, parseArguments(json === '-' ? await text(process.stdin) : json));
}

function parseArguments(json: string): Record<string, unknown> {
  try {
    return z.record(z.string(), z.unknown()).parse(parseExactJson(json));
  } catch (error) {
    throw new GroundworkError({
      code: 'VALIDATION_ERROR',
      message: `The arguments are not a JSON object${error instanceof SyntaxError ? `: ${error.message}` : ''}.`,
      suggestion: `Quote them for the shell, as in: groundwork call get_process '{"name": "code-review"}'`,
    });
  }
}
