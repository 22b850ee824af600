export {
  ChangedDiscovery,
  Discovery,
  DiscoveryRecord,
  DiscoverySource,
  Idea,
  IDEA_WEIGHTS,
  SkippedSource,
  TOPIC_TITLES,
  WebTopic,
  WorkIqTopic,
} from './discovery';
export { discoveryEnricher, discoveryEnricher as default } from './service';
export {
  deleteDiscovery,
  enrichDiscovery,
  getDiscovery,
  getPocBrief,
  listDiscoveries,
  planPoc,
  recordProject,
  startDiscovery,
  updateDiscovery,
} from './tools';
