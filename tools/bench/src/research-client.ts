import { research } from '@groundwork/context-enricher/contract';
import type { Output } from '@groundwork/contracts';
import type { Client } from '@modelcontextprotocol/client';
import * as z from 'zod';

export type Answer = Output<typeof research>;

const Answered = z.object({ data: research.output });
/** A first index of a large tree takes longer than a call may by default. */
export const LONG_TIMEOUT = { limits: { querySeconds: 3600 } };

export async function callResearch(client: Client, question: string, limit?: number): Promise<Answer> {
  const { structuredContent, isError } = await client.callTool(
    { name: research.name, arguments: { question, limit } },
    { timeout: LONG_TIMEOUT.limits.querySeconds * 1000 },
  );
  if (isError) throw new Error(JSON.stringify(structuredContent));
  const { data } = Answered.parse(structuredContent);
  const failure = data.sources.find(({ error }) => error);
  if (failure) throw new Error(JSON.stringify(failure));
  return data;
}
