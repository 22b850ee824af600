import { defineRenderer, type Terminal } from '@groundwork/commands';
import { enrichContext, searchWeb, type WebPage } from '@groundwork/context-enricher/contract';

function formatWebResults(
  { answer, results }: { answer?: string; results: WebPage[] },
  { colours }: Terminal,
): string[] {
  const pages = results.map(({ title, url, snippet }) =>
    `${colours.bold(title)}\n${colours.cyan(url)}\n${snippet}`.trim(),
  );
  return answer ? [answer, ...pages] : pages;
}

export const webRenderer = defineRenderer(searchWeb, (searchResult, terminal) => {
  const paragraphs = formatWebResults(searchResult, terminal);
  if (paragraphs.length > 0) terminal.print(paragraphs.join('\n\n'));
  else terminal.printNote(`${searchResult.provider} found nothing. Try fewer words.`);
});

export const enrichRenderer = defineRenderer(
  enrichContext,
  ({ libraries, guidance, errors, skipped, truncated }, terminal) => {
    const { bold, cyan } = terminal.colours;
    const paragraphs = [
      ...libraries.map(({ name, url, docs = '' }) => `${bold(`# ${name}`)}\n${cyan(url)}\n\n${docs}`.trim()),
      ...guidance.map(({ topic, text }) => `${bold(`# ${topic}`)}\n\n${text}`),
      ...errors.flatMap((searchResult) => [
        bold(`# ${searchResult.query}`),
        ...formatWebResults(searchResult, terminal),
      ]),
    ];
    if (paragraphs.length > 0) terminal.print(paragraphs.join('\n\n'));
    for (const { part, message, suggestion } of skipped)
      terminal.printNote(`${part}: ${message}\n  ${suggestion}`);
    if (truncated) terminal.printNote('The result was truncated. For more, raise --max-bytes.');
  },
);
