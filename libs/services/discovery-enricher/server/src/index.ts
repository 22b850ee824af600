export { DiscoveryEnricherModule as default } from './discovery-enricher.module';
