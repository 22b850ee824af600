import { defineService } from '@groundwork/contracts';
import { config } from './config';
import { discoveryPrompts } from './prompts';
import {
  deleteDiscovery,
  enrichDiscovery,
  getDiscovery,
  listDiscoveries,
  planPoc,
  startDiscovery,
  updateDiscovery,
} from './tools';

export const discoveryEnricher = defineService({
  name: 'discovery-enricher',
  instructions:
    'To start from a business problem, call start_discovery. update_discovery records answers. enrich_discovery optionally adds findings. plan_poc turns a discovery into a plan. list_discoveries lists discoveries. get_discovery reads a discovery. delete_discovery deletes a discovery.',
  tools: [
    startDiscovery,
    updateDiscovery,
    enrichDiscovery,
    planPoc,
    getDiscovery,
    listDiscoveries,
    deleteDiscovery,
  ],
  prompts: discoveryPrompts,
  calls: ['context-enricher'],
  config,
});
