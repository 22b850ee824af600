import type { CallToolResult, ContentBlock } from '@modelcontextprotocol/client';

/** Formats an upstream's result as text. `--json` prints the complete result instead. */
export function describeResult({ content, structuredContent }: CallToolResult): string {
  if (content.length === 0 && structuredContent !== undefined)
    return JSON.stringify(structuredContent, undefined, 2);
  return content.map(describeBlock).join('\n');
}

function describeBlock(block: ContentBlock): string {
  switch (block.type) {
    case 'text':
      return block.text;
    case 'resource':
      return 'text' in block.resource ? block.resource.text : `[binary resource ${block.resource.uri}]`;
    case 'resource_link':
      return `[${block.name}: ${block.uri}]`;
    default:
      return `[${block.mimeType}, ${Buffer.byteLength(block.data, 'base64')} bytes]`;
  }
}
