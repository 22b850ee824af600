import type { WebPage } from '@groundwork/context-enricher/contract';
import * as z from 'zod';

const Text = z.string().optional().catch(undefined);
const Page = z.object({
  title: Text,
  url: Text,
  link: Text,
  snippet: Text,
  description: Text,
  content: Text,
  text: Text,
});

/**
 * Parses a list of results, with the field names of any common search service. An item without a URL is
 * omitted.
 */
export const Pages = z.array(z.unknown()).transform((items) =>
  items.flatMap((item): WebPage[] => {
    const { title, url, link, snippet, description, content, text } = Page.safeParse(item).data ?? {};
    const address = url ?? link;
    return address
      ? [{ title: title ?? address, url: address, snippet: snippet ?? description ?? content ?? text ?? '' }]
      : [];
  }),
);
