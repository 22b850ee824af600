import { defineCli } from '@groundwork/commands';
import { decisionsRenderer } from './render/decisions';
import { environmentRenderer } from './render/environment';
import { researchRenderer } from './render/research';
import { researchMarkdownRenderer } from './render/research-markdown';
import { enrichRenderer, webRenderer } from './render/web';

export default defineCli({
  groups: { decision: "List and draw the project's decision records" },
  renderers: [researchRenderer, decisionsRenderer, environmentRenderer, webRenderer, enrichRenderer],
  views: [
    { flag: 'markdown', description: 'Print the answer as markdown.', renderer: researchMarkdownRenderer },
  ],
});
