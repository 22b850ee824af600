import { defineService } from '@groundwork/contracts';
import { config } from './config';
import { listDecisions } from './decisions';
import { enrichContext } from './enrich';
import { inspectEnvironment } from './environment';
import { research } from './research';
import { searchWeb } from './web';

export const contextEnricher = defineService({
  name: 'context-enricher',
  instructions: [
    'To learn where something is done in the repository, why it was decided, or what is running, call research with the whole question, and cite its evidence; a low confidence means that the project does not say, so do not fill the gap from the closest match.',
    'Before you change a file, list_decisions with that file shows the decision records that govern it.',
    'inspect_environment lists pods, containers and hosts as they are now. enrich_context brings library docs and help with errors. search_web searches the public web.',
  ].join('\n'),
  tools: [research, listDecisions, inspectEnvironment, enrichContext, searchWeb],
  calls: ['gateway'],
  config,
});
